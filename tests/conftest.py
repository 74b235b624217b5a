import gc
import os
import signal

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job starts with Ctrl-C ignored, and would pass that on to its children.
signal.signal(signal.SIGINT, signal.default_int_handler)

# OpenBLAS's idle threads would spin, in every process, on cores that other tests need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# numba's compiler makes millions of objects, which the collector would go through again and again.
gc.set_threshold(50_000, 20)

# These wait longest for compilers. Begun first, they leave no worker alone with one at the end,
# and the exhaustive search is in the cache before other files would each compile it.
SLOWEST_FILES = ("test_exact.py", "test_install.py", "test_equality.py", "test_compile.py")


def pytest_collection_modifyitems(items):
    rank = {name: place for place, name in enumerate(SLOWEST_FILES)}
    items.sort(key=lambda item: rank.get(item.path.name, len(rank)))
