"""The pose model as a folder of its own: plain ONNX, or calibrated to 8 bits."""
