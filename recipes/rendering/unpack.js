// Turns VALID's meshopt-compressed GLBs into plain arrays: node unpack.js OUT_FOLDER FILE.glb...
import { existsSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import { dequantize, simplify } from "@gltf-transform/functions";
import { MeshoptDecoder, MeshoptSimplifier } from "meshoptimizer";

const [folder, ...files] = process.argv.slice(2);
const io = new NodeIO()
  .registerExtensions(ALL_EXTENSIONS)
  .registerDependencies({ "meshopt.decoder": MeshoptDecoder });
const rows = (accessor) =>
  Array.from({ length: accessor.getCount() }, (_, i) => accessor.getElement(i, []));

for (const file of files) {
  const stem = join(folder, basename(file, ".glb"));
  if (existsSync(`${stem}.json`)) continue;
  const document = await io.read(file);
  const root = document.getRoot();
  // Teeth and expressions cannot be seen on a small head, and cost most of the time.
  for (const mesh of root.listMeshes()) {
    if (/teeth|gland|trans/i.test(mesh.getName())) mesh.dispose();
    else for (const part of mesh.listPrimitives()) part.listTargets().forEach((t) => t.dispose());
  }
  await document.transform(
    dequantize(),
    simplify({ simplifier: MeshoptSimplifier, ratio: 0.25, error: 0.0006 }),
  );
  const parts = root.listNodes().filter((node) => node.getMesh()).map((node) => {
    const part = node.getMesh().listPrimitives()[0];
    const material = part.getMaterial();
    const texture = `${stem}.${material.getName()}.webp`;
    writeFileSync(texture, material.getBaseColorTexture().getImage());
    return {
      name: node.getName(),
      texture: basename(texture),
      bones: node.getSkin().listJoints().map((joint) => joint.getName()),
      inverse_binds: rows(node.getSkin().getInverseBindMatrices()),
      triangles: Array.from(part.getIndices().getArray()),
      ...Object.fromEntries(part.listSemantics().map((s) => [s, rows(part.getAttribute(s))])),
    };
  });
  writeFileSync(`${stem}.json`, JSON.stringify(parts));
}
