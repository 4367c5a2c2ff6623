"""The torch device that the networks run and train on."""

import torch


def choose_device() -> torch.device:
    """CUDA or MPS when present, else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
