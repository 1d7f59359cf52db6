"""The part of the GPU bundle that runs on the GPU's machine. See ../pack_gpu_bundle.py."""
