#version 330
// Lengths are metres on the unposed avatar, from the point between its eyes.
const int BODY = 0, HAIR = 1, HAT = 2, HOOD = 3;
uniform int part;
uniform sampler2D picture;
uniform sampler2D photo;      // a real face, laid over the avatar's
uniform sampler2D cloth;      // a pattern for clothes
uniform vec3 photo_gain;      // zero for no photo
uniform vec3 skin;
uniform vec3 skin_gain;
uniform float hair_level;     // mean brightness of the hair's texture
uniform vec4 hair;            // each vec4 colour's alpha says whether it is used
uniform vec4 shirt;
uniform vec4 trousers;
uniform vec4 mask;
uniform vec3 hat;
uniform float pattern;
uniform float sleeve;
uniform float glasses;        // 0 none, 1 clear, 2 dark
uniform float eye_gap;
uniform vec3 sky, ground, up;
uniform vec3 light_from[2];
uniform vec3 light_colour[2];
uniform float gloss;
in vec3 rest;
in vec3 seen_normal;
in vec2 texel;
in float on_head;
out vec4 pixel;

float brightness(vec3 colour) { return dot(colour, vec3(0.3, 0.55, 0.15)); }

vec3 dress_head(vec3 colour, float skinlike, float strands) {
    float face = smoothstep(-0.035, -0.01, rest.z) * smoothstep(0.04, 0.03, rest.y);
    float dark = smoothstep(0.75, 0.45, brightness(colour) / brightness(skin));
    float hairy = max(dark, 1 - skinlike) * (1 - face);
    colour = mix(colour * skin_gain, hair.a > 0 ? hair.rgb * strands : colour, hairy);
    if (photo_gain.r > 0) {
        // FairFace is aligned on the eyes.
        vec2 at = vec2(0.493, 0.314) + rest.xy * vec2(1, -1) * 0.35 / eye_gap;
        float oval = length((at - vec2(0.493, 0.5)) / vec2(0.37, 0.47));
        float share = smoothstep(1.0, 0.75, oval) * smoothstep(-0.045, -0.015, rest.z);
        colour = mix(colour, texture(photo, at).rgb * photo_gain, share);
    }
    if (mask.a > 0 && rest.y < -0.018 - 0.25 * abs(rest.x) && rest.z > -0.035) colour = mask.rgb;
    if (glasses > 0) {
        float rim = length((vec2(abs(rest.x), rest.y) - vec2(eye_gap / 2, -0.003)) / vec2(0.027, 0.019));
        bool lens = rest.z > -0.02 && rim < 1 && (glasses > 1 || rim > 0.82);
        bool arm = rim > 1 && abs(rest.y - 0.005) < 0.0025 && rest.z > -0.085;
        if (lens || arm) colour = vec3(0.06);
    }
    return colour;
}

vec3 dress_body(vec3 colour, float skinlike, vec3 weave) {
    vec4 dye = rest.y > -0.68 ? shirt : trousers;
    bool bare = abs(rest.x) > sleeve || (rest.y > -0.24 && abs(rest.x) < 0.085 && skinlike > 0.4);
    if (bare) return abs(rest.x) > sleeve ? skin * skin_gain : colour * skin_gain;
    if (dye.a == 0) return colour;
    return mix(dye.rgb, weave, pattern) * (0.65 + 0.7 * brightness(colour));
}

void main() {
    vec4 base = texture(picture, texel);
    vec3 colour = base.rgb;
    vec3 weave = texture(cloth, vec2(rest.x + rest.z, rest.y) * 1.5).rgb;
    float strands = clamp(sqrt(brightness(colour) / hair_level), 0.4, 1.7);
    if (part == HAIR) {
        if (base.a < 0.45) discard;
        if (hair.a > 0) colour = hair.rgb * strands;
    } else if (part == BODY) {
        float skinlike = smoothstep(0.16, 0.07, distance(normalize(colour + 0.02), normalize(skin + 0.02)));
        colour = on_head > 0.3 ? dress_head(colour, skinlike, strands) : dress_body(colour, skinlike, weave);
    } else {
        if (part == HOOD && rest.z > -0.04 && length((rest.xy + vec2(0, 0.03)) / vec2(0.072, 0.095)) < 1) discard;
        colour = mix(hat, weave, pattern);
    }
    vec3 n = normalize(seen_normal);
    if (part != BODY && n.z < 0) n = -n;
    vec3 light = mix(ground, sky, 0.5 + 0.5 * dot(n, up));
    float shine = 0;
    for (int i = 0; i < 2; i++) {
        light += light_colour[i] * max(dot(n, light_from[i]), 0);
        float glint = max(dot(n, normalize(light_from[i] + vec3(0, 0, 1))), 0);
        shine += light_colour[i].g * pow(glint, 24);
    }
    // The jaw shades the throat.
    if (part == BODY) light *= 1 - 0.55 * (1 - on_head) * smoothstep(-0.2, -0.12, rest.y) * smoothstep(-0.1, -0.04, rest.z);
    pixel = vec4(sqrt(colour * colour * light + gloss * shine * strands * on_head), 1);
}
