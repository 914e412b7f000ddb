#version 330
uniform mat4 bones[12];
uniform mat4 view;
uniform mat4 lens;
uniform mat4 fit;  // places a wig or hat on this avatar's head
in vec3 position;
in vec3 normal;
in vec2 uv;
in vec4 joints;
in vec4 weights;
out vec3 rest;
out vec3 seen_normal;
out vec2 texel;
out float on_head;

void main() {
    mat4 skin = mat4(0);
    on_head = 0;
    for (int i = 0; i < 4; i++) {
        skin += weights[i] * bones[int(joints[i])];
        on_head += weights[i] * float(int(joints[i]) == 3);
    }
    rest = (fit * vec4(position, 1)).xyz;
    seen_normal = mat3(view) * mat3(skin) * normal;
    texel = uv;
    gl_Position = lens * view * skin * vec4(rest, 1);
}
