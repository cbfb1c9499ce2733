"""A SimGrid program that cancels and suspends its copies, and uses cores as their ends."""

import sys

from simgrid import Actor, Comm, Engine, Host, Mailbox, this_actor


def start(src, dst, size=1_000_000):
    return Comm.sendto_async(Host.by_name(src), Host.by_name(dst), size)


def timed(step):
    begin = Engine.clock
    step()
    print(round((Engine.clock - begin) * 1e6, 2))


def cancel_moving_waiting_and_staged():
    doomed = [start("RAM", "CUDA0"), start("RAM", "CUDA0"), start("OpenCL0", "CUDA0", 1)]
    this_actor.sleep_for(20e-6)
    for comm in doomed:
        comm.cancel()
    start("RAM", "CUDA0").wait()


def suspend_before_its_turn():
    first, second = start("RAM", "CUDA0"), start("RAM", "CUDA0")
    second.suspend()
    first.wait()
    this_actor.sleep_for(500e-6)
    second.resume()
    second.wait()


def by_mailbox_from_a_core():
    Actor.create("sender", Host.by_name("CPU1"), lambda: Mailbox.by_name("m").put("block", 1_000_000))
    Mailbox.by_name("m").get()


def steps():
    timed(cancel_moving_waiting_and_staged)
    timed(suspend_before_its_turn)
    timed(by_mailbox_from_a_core)
    timed(lambda: start("CPU0", "RAM").wait())


engine = Engine(sys.argv[:1])
engine.load_platform(sys.argv[1])
Actor.create("steps", Host.by_name("CUDA0"), steps)
engine.run()
