"""A coarse model's window narrows the search of a finer one.

python examples/coarse_to_fine.py MANIFEST PHOTO
"""

import sys

import headwise

manifest, photo = sys.argv[1:]
coarse = headwise.train(manifest, "hybrid", size=16, step=45)
fine = headwise.train(manifest, "gabor-robust")

(frame,) = headwise.Estimator(model=coarse).track(photo)
heads = frame.heads
poses = fine.estimate(frame.image, heads.boxes, within=(heads.yaw_low, heads.yaw_high))
for low, high, yaw in zip(heads.yaw_low, heads.yaw_high, poses.yaw, strict=True):
    print(f"between {low:g} and {high:g}: yaw {yaw:g}")
