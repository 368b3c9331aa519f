from . import exercises as exercises
from . import learn as learn
from . import show as show
from . import sound as sound
from .learn.classifier import load as load
from .learn.own_audio import train as train
from .profiles import get_profile as get_profile
from .slapp.export import prepare as prepare
