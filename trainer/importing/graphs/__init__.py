"""ONNX graphs of dense layers. Start at `member.py`. Only it can be imported without the onnx package."""
