"""The methods that the other parts build on."""

from memtend.front.cycles import CycleMethods
from memtend.front.files import FileMethods
from memtend.front.notes import NoteMethods
from memtend.front.settings import SettingMethods


class Core(NoteMethods, CycleMethods, FileMethods, SettingMethods):
    """Notes, cycles, files and settings."""
