"""Changes a module once the program has imported it, so that nothing is imported for Stillpass's sake."""
import sys
from importlib.machinery import PathFinder

pending = {}


class AfterImport:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name in pending else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def exec_module(module):
                execute(module)
                for change in pending[name]:
                    change(module)

            spec.loader.exec_module = exec_module
        return spec


def after_import(name, change):
    """Calls `change(module)` after each import of the module, and at once if it is already imported."""
    pending.setdefault(name, []).append(change)
    if name in sys.modules:
        change(sys.modules[name])


sys.meta_path.insert(0, AfterImport)
