"""A plain SimGrid program: it starts copies together, and prints when each ends. It knows nothing of nodetwin.

Usage: copies.py PLATFORM_FILE SRC:DST:BYTES...
PLATFORM_FILE is a platform.xml, or libnodetwin-plugin.so with NODETWIN_PLATFORM set.
"""

import sys

from simgrid import Actor, Comm, Engine, Host


def copy(spec: str, ends: list[float], index: int) -> None:
    src, dst, size = spec.split(":")
    Comm.sendto_async(Host.by_name(src), Host.by_name(dst), int(size)).wait()
    ends[index] = Engine.clock


def main() -> None:
    engine = Engine(sys.argv[:1])
    engine.load_platform(sys.argv[1])
    start_actor = getattr(engine, "add_actor", None) or Actor.create  # SimGrid 4 has the first.
    specs = sys.argv[2:]
    ends = [0.0] * len(specs)
    for index, spec in enumerate(specs):
        start_actor(spec, engine.all_hosts[0], copy, spec, ends, index)
    engine.run()
    for spec, end in zip(specs, ends):
        print(f"{spec} {end:.12f}")


if __name__ == "__main__":
    main()
