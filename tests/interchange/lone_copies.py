"""Stock SimGrid's time for a lone 32 MiB copy on each route SRC:DST, with cross-traffic off."""

import sys

from simgrid import Actor, Comm, Engine, Host


def copy_in_turn():
    for pair in sys.argv[2:]:
        src, dst = pair.split(":")
        start = Engine.clock
        Comm.sendto(Host.by_name(src), Host.by_name(dst), 32 << 20)
        print(Engine.clock - start)


engine = Engine([sys.argv[0], "--cfg=network/crosstraffic:0"])
engine.load_platform(sys.argv[1])
Actor.create("copier", Host.by_name("RAM"), copy_in_turn)
engine.run()
