"""Makes the ONNX files beside it with the real exporters, from small networks fitted to synthetic rows.

It needs torch, onnxscript, keras, tensorflow-cpu and tf2onnx, which the tests do not. The files here are from
PyTorch 2.13, Keras 3.16 and tf2onnx 1.17.
"""

from pathlib import Path

import keras
import numpy as np
import onnx
import torch
from torch import nn

HERE = Path(__file__).parent
# Like the age, sodium, creatinine and fluid balance of the tests' clinic.
MEAN, SPREAD = np.float32([67, 137, 1.2, 0]), np.float32([16, 4, 0.5, 30])
SCALED = np.random.default_rng(0).normal(size=(200, 4)).astype(np.float32)
ROWS = MEAN + SPREAD * SCALED
RISK = SCALED[:, :1] + np.abs(SCALED[:, 1:2]) + SCALED[:, 2:3] - 0.8


class Net(nn.Module):
    def __init__(self, outputs, end):
        super().__init__()
        self.end = end
        first = nn.Linear(4, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Dropout(0.1)
        second = nn.Linear(8, 6, bias=False), nn.ReLU(), nn.BatchNorm1d(6)
        self.layers = nn.Sequential(*first, *second, nn.Linear(6, outputs))

    def forward(self, x):
        return self.end(self.layers((x.view(x.size(0), -1) - torch.tensor(MEAN)) / torch.tensor(SPREAD)))


def wanted(outputs):
    """Logits to fit."""
    return RISK if outputs == 1 else np.hstack([-RISK, RISK, SCALED[:, 3:]])[:, :outputs]


def export_torch(name, outputs, end, **options):
    net = Net(outputs, end)
    optimiser = torch.optim.Adam(net.parameters(), 0.05)
    for _ in range(60):
        optimiser.zero_grad()
        nn.functional.mse_loss(net.layers(torch.tensor(SCALED)), torch.tensor(wanted(outputs))).backward()
        optimiser.step()
    path = HERE / f"torch_{name}.onnx"
    torch.onnx.export(net.eval(), (torch.tensor(ROWS[:1]),), path, external_data=False, **options)
    model = onnx.load(path)
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, with the paths of whoever ran this
    onnx.save(model, path)


def export_keras(name, first, outputs, end):
    hidden = keras.layers.Dense(8), keras.layers.BatchNormalization(momentum=0.5), keras.layers.ReLU()
    logits = keras.Sequential([keras.Input((4,)), first, *hidden, keras.layers.Dense(outputs)])
    logits.compile(keras.optimizers.Adam(0.05), "mse")
    logits.fit(ROWS, wanted(outputs), batch_size=20, epochs=6, verbose=0)
    model = keras.Sequential([keras.Input((4,)), logits, keras.layers.Activation(end)])
    model(ROWS)
    model.export(str(HERE / f"keras_{name}.onnx"), format="onnx")


if __name__ == "__main__":
    keras.utils.set_random_seed(0)
    torch.manual_seed(0)
    any_batch = {"dynamo": False, "input_names": ["x"], "dynamic_axes": {"x": {0: "rows"}}}
    export_torch("sigmoid", 1, lambda z: z.sigmoid().squeeze(-1))
    export_torch("logit", 1, lambda z: z[:, 0])
    export_torch("second_class", 2, lambda z: z.softmax(1)[:, 1], **any_batch)
    export_torch("log_softmax", 3, lambda z: z.log_softmax(1), **any_batch)
    export_keras("sigmoid", keras.layers.BatchNormalization(momentum=0.5), 1, "sigmoid")
    export_keras("softmax", keras.layers.Rescaling(1 / SPREAD, -MEAN / SPREAD), 3, "softmax")
    export_keras("normalization", keras.layers.Normalization(mean=MEAN, variance=SPREAD**2), 1, "sigmoid")
