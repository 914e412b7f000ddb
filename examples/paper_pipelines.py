"""Each paper's whole pipeline on a video, with yaw plotted over time.

python examples/paper_pipelines.py puri-lall|brown-tian MANIFEST VIDEO PLOT.png
"""

import sys
from pathlib import Path

import headwise
from headwise.output.charts import YawTimeline

paper, manifest, video, plot = sys.argv[1:]
finder, methods = {
    "puri-lall": ("ellipse", ["hybrid"]),
    "brown-tian": ("silhouette", ["gabor-robust", "perceptron"]),
}[paper]

timeline = YawTimeline()
for method in methods:
    model = headwise.train(manifest, method, grabcut=paper == "puri-lall")
    for frame in headwise.Estimator(model=model, finder=finder).track(video):
        timeline.add(frame, method)
timeline.save(Path(plot), f"{Path(video).name}, heads from the {finder} finder")
