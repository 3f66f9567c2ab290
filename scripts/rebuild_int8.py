"""Rebuild models/int8.safetensors from the backbone and drawn pictures."""

from albumtool.backbone.backbones import SIGLIP
from albumtool.backbone.int8.activations import ACTIVATIONS_FILE, save_activations
from albumtool.backbone.siglip import image_weights
from albumtool.backbone.weights import weights_folder
from albumtool.progress import SILENT
from albumtool.system.storage import shipped
from albumtool.training.int8_calibration import calibrate

if __name__ == "__main__":
    weights = image_weights(weights_folder(SIGLIP, None, SILENT))
    save_activations(calibrate(weights), shipped(ACTIVATIONS_FILE))
