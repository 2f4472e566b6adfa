"""Python imports this first in every program under a host, since its folder is on PYTHONPATH. It starts the guard."""
import os
import sys

HERE = os.path.dirname(__file__)
sys.path[:] = [path for path in sys.path if path != HERE]

# The installation may have a sitecustomize of its own.
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    pass
finally:
    sys.modules.setdefault("sitecustomize", ours)
    if "STILLPASS_GUARD" in os.environ and sys.version_info >= (3, 6):
        # The folder above holds names such as `runner`, which must not hide the program's own modules.
        sys.path.insert(0, os.path.dirname(HERE))
        import stillpass_guard

        if "STILLPASS_REROUTE" in os.environ:
            import json

            from stillpass_gateway import send_calls_through

            send_calls_through(**json.loads(os.environ["STILLPASS_REROUTE"]))
        del sys.path[0]
        stillpass_guard.install(os.environ["STILLPASS_GUARD"], os.environ.get("STILLPASS_GUARD_RULES", "[]"))
