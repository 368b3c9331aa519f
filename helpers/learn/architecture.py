"""A network's layers as JSON, which is safe to open and which every supported Keras can read."""

import inspect
import json
import math
import re
from typing import Any

from data_download import UserError

WIDEST_WITHOUT_WEIGHTS = 4096  # a stride, a padding or a pool
MOST_VALUES_A_LAYER = 2**25  # in its output, for one snippet
# Keras can rebuild layers that run code or open files. A saved network may hold only these, which cannot.
PLAIN_PARTS = re.compile(
    r"Functional|Sequential|InputLayer|__keras_tensor__|__tuple__|DTypePolicy|Dense|(Separable|Depthwise)?Conv[12]D"
    r"|\w*Pooling[12]D|(Batch|Layer|Group)Normalization|\w*Dropout([12]D)?|GRU|LSTM|SimpleRNN|Bidirectional"
    r"|Activation|\w*ReLU|Softmax|Reshape|Flatten|Permute|Rescaling|Add|Subtract|Multiply|Average|Concatenate"
    r"|(Cropping|ZeroPadding)[12]D|Zeros|Ones|Constant|Orthogonal|(Glorot|He)(Uniform|Normal)|L1|L2|L1L2"
)


def layers_of(network: Any) -> dict[str, Any]:
    model = (getattr(network, "network_", None) or network.new_network(classes=2)).model
    try:
        text = json.dumps({**json.loads(model.to_json()), "compile_config": None})
        return json.loads(text, object_hook=_require_plain)
    except (NotImplementedError, TypeError, ValueError) as error:
        raise UserError(f"This classifier cannot be saved: {str(error).strip().splitlines()[0]}.") from error


def check(layers: dict[str, Any], input_shape: Any, weights: list[Any]) -> None:
    """Refuse what is unsafe to rebuild, before TensorFlow is loaded."""
    json.loads(json.dumps(layers), object_hook=_require_plain)
    widest = max([WIDEST_WITHOUT_WEIGHTS, *(size for each in weights for size in each.shape)])
    _require_modest(layers, "network", widest)
    _require_modest(input_shape, "input_shape", widest)


def rebuild(layers: dict[str, Any]) -> Any:
    """A Keras model. A newer Keras writes options that an older one refuses, even switched off."""
    from ..backend import keras

    def for_this_keras(part: dict[str, Any]) -> dict[str, Any]:
        name = part.get("class_name", "")
        if kind := getattr(keras.layers, name, None) or getattr(keras.initializers, name, None):
            known = {key for base in kind.__mro__ for key in inspect.signature(base.__init__).parameters}
            unknown = {key: value for key, value in part["config"].items() if key not in known}
            off = {key for key, value in unknown.items() if value is None or value is False}
            off |= {key for key in unknown if key.split("_")[0] in off}  # renorm takes renorm_momentum along
            part["config"] = {key: value for key, value in part["config"].items() if key not in off}
        return part

    layers = json.loads(json.dumps(layers), object_hook=for_this_keras)
    try:
        return keras.models.model_from_json(json.dumps(layers))
    except TypeError as error:
        cause = str(error).strip().splitlines()[-1]
        raise UserError(f"It is damaged, or needs a newer Keras than {keras.__version__}. {cause}") from error


def _require_plain(part: dict[str, Any]) -> dict[str, Any]:
    if "class_name" in part:
        names = (part["class_name"], part.get("registered_name") or part["class_name"])
        of_keras = (part.get("module") or "keras").split(".")[0] == "keras"
        if not (of_keras and all(map(PLAIN_PARTS.fullmatch, names))):
            raise ValueError(f"its network holds a {names[0]}, and only Keras's plain layers can be saved")
    return part


def _require_modest(setting: Any, name: str, widest: int) -> None:
    """Keras takes the memory for a layer before it looks at the weights, so the sizes are checked first."""
    if isinstance(setting, dict):
        for key, value in setting.items():
            _require_modest(value, name if key in ("config", "value") else key, widest)
    elif (
        isinstance(setting, list)
        and name.endswith("shape")
        and not any(isinstance(each, list | dict) for each in setting)
    ):
        if math.prod(size or 1 for size in setting) > MOST_VALUES_A_LAYER:
            raise UserError(f"Its {name} is {setting}. The limit is {MOST_VALUES_A_LAYER:,} values.")
    elif isinstance(setting, list):
        for value in setting:
            _require_modest(value, name, widest)
    elif isinstance(setting, int) and setting > widest and name not in ("seed", "shared_object_id"):
        raise UserError(f"Its network has {name} = {setting:,}. With these weights the limit is {widest:,}.")
