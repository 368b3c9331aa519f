from . import sound as sound
