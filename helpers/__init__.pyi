from . import exercises as exercises
from . import learn as learn
from . import show as show
from . import sound as sound
from .learn.export import prepare as prepare
from .learn.own_audio import train as train
from .learn.storage import load as load
from .profiles import get_profile as get_profile
