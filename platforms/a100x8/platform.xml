<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <!-- A bus is not TCP: with these, a lone copy takes latency + size / bandwidth. -->
  <config>
    <prop id="network/model" value="CM02" />
    <prop id="network/crosstraffic" value="0" />
    <prop id="network/TCP-gamma" value="1e300" />
    <prop id="surf/precision" value="1e-12" />
  </config>
  <zone id="a100x8" routing="Full">
    <prop id="nodetwin.format" value="1" />
    <prop id="nodetwin.description" value="8 x NVIDIA A100-SXM4-80GB, estimated from data sheets" />
    <prop id="nodetwin.composed-from" value="data sheets" />
    <host id="MAIN" speed="2Gf" />
    <host id="RAM" speed="2Gf" />
    <host id="CPU0" speed="2Gf" />
    <host id="CPU1" speed="2Gf" />
    <host id="CPU2" speed="2Gf" />
    <host id="CPU3" speed="2Gf" />
    <host id="CPU4" speed="2Gf" />
    <host id="CPU5" speed="2Gf" />
    <host id="CPU6" speed="2Gf" />
    <host id="CPU7" speed="2Gf" />
    <host id="CPU8" speed="2Gf" />
    <host id="CPU9" speed="2Gf" />
    <host id="CPU10" speed="2Gf" />
    <host id="CPU11" speed="2Gf" />
    <host id="CPU12" speed="2Gf" />
    <host id="CPU13" speed="2Gf" />
    <host id="CPU14" speed="2Gf" />
    <host id="CPU15" speed="2Gf" />
    <host id="CPU16" speed="2Gf" />
    <host id="CPU17" speed="2Gf" />
    <host id="CPU18" speed="2Gf" />
    <host id="CPU19" speed="2Gf" />
    <host id="CPU20" speed="2Gf" />
    <host id="CPU21" speed="2Gf" />
    <host id="CPU22" speed="2Gf" />
    <host id="CPU23" speed="2Gf" />
    <host id="CPU24" speed="2Gf" />
    <host id="CPU25" speed="2Gf" />
    <host id="CPU26" speed="2Gf" />
    <host id="CPU27" speed="2Gf" />
    <host id="CPU28" speed="2Gf" />
    <host id="CPU29" speed="2Gf" />
    <host id="CPU30" speed="2Gf" />
    <host id="CPU31" speed="2Gf" />
    <host id="CPU32" speed="2Gf" />
    <host id="CPU33" speed="2Gf" />
    <host id="CPU34" speed="2Gf" />
    <host id="CPU35" speed="2Gf" />
    <host id="CPU36" speed="2Gf" />
    <host id="CPU37" speed="2Gf" />
    <host id="CPU38" speed="2Gf" />
    <host id="CPU39" speed="2Gf" />
    <host id="CPU40" speed="2Gf" />
    <host id="CPU41" speed="2Gf" />
    <host id="CPU42" speed="2Gf" />
    <host id="CPU43" speed="2Gf" />
    <host id="CPU44" speed="2Gf" />
    <host id="CPU45" speed="2Gf" />
    <host id="CPU46" speed="2Gf" />
    <host id="CPU47" speed="2Gf" />
    <host id="CPU48" speed="2Gf" />
    <host id="CPU49" speed="2Gf" />
    <host id="CPU50" speed="2Gf" />
    <host id="CPU51" speed="2Gf" />
    <host id="CPU52" speed="2Gf" />
    <host id="CPU53" speed="2Gf" />
    <host id="CPU54" speed="2Gf" />
    <host id="CPU55" speed="2Gf" />
    <host id="CPU56" speed="2Gf" />
    <host id="CPU57" speed="2Gf" />
    <host id="CPU58" speed="2Gf" />
    <host id="CPU59" speed="2Gf" />
    <host id="CPU60" speed="2Gf" />
    <host id="CPU61" speed="2Gf" />
    <host id="CPU62" speed="2Gf" />
    <host id="CPU63" speed="2Gf" />
    <host id="CUDA0" speed="15015Gf">
      <prop id="model" value="NVIDIA A100-SXM4-80GB" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="108" />
      <prop id="nodetwin.memory-bandwidth" value="2039000000000" />
      <prop id="nodetwin.peak.fp64" value="19.5Tf" />
      <prop id="nodetwin.peak.fp32" value="19.5Tf" />
      <prop id="nodetwin.peak.tf32" value="156Tf" />
      <prop id="nodetwin.peak.fp16" value="312Tf" />
      <prop id="nodetwin.peak.bf16" value="312Tf" />
    </host>
    <host id="CUDA1" speed="15015Gf">
      <prop id="model" value="NVIDIA A100-SXM4-80GB" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="108" />
      <prop id="nodetwin.memory-bandwidth" value="2039000000000" />
      <prop id="nodetwin.peak.fp64" value="19.5Tf" />
      <prop id="nodetwin.peak.fp32" value="19.5Tf" />
      <prop id="nodetwin.peak.tf32" value="156Tf" />
      <prop id="nodetwin.peak.fp16" value="312Tf" />
      <prop id="nodetwin.peak.bf16" value="312Tf" />
    </host>
    <host id="CUDA2" speed="15015Gf">
      <prop id="model" value="NVIDIA A100-SXM4-80GB" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="108" />
      <prop id="nodetwin.memory-bandwidth" value="2039000000000" />
      <prop id="nodetwin.peak.fp64" value="19.5Tf" />
      <prop id="nodetwin.peak.fp32" value="19.5Tf" />
      <prop id="nodetwin.peak.tf32" value="156Tf" />
      <prop id="nodetwin.peak.fp16" value="312Tf" />
      <prop id="nodetwin.peak.bf16" value="312Tf" />
    </host>
    <host id="CUDA3" speed="15015Gf">
      <prop id="model" value="NVIDIA A100-SXM4-80GB" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="108" />
      <prop id="nodetwin.memory-bandwidth" value="2039000000000" />
      <prop id="nodetwin.peak.fp64" value="19.5Tf" />
      <prop id="nodetwin.peak.fp32" value="19.5Tf" />
      <prop id="nodetwin.peak.tf32" value="156Tf" />
      <prop id="nodetwin.peak.fp16" value="312Tf" />
      <prop id="nodetwin.peak.bf16" value="312Tf" />
    </host>
    <host id="CUDA4" speed="15015Gf">
      <prop id="model" value="NVIDIA A100-SXM4-80GB" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="108" />
      <prop id="nodetwin.memory-bandwidth" value="2039000000000" />
      <prop id="nodetwin.peak.fp64" value="19.5Tf" />
      <prop id="nodetwin.peak.fp32" value="19.5Tf" />
      <prop id="nodetwin.peak.tf32" value="156Tf" />
      <prop id="nodetwin.peak.fp16" value="312Tf" />
      <prop id="nodetwin.peak.bf16" value="312Tf" />
    </host>
    <host id="CUDA5" speed="15015Gf">
      <prop id="model" value="NVIDIA A100-SXM4-80GB" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="108" />
      <prop id="nodetwin.memory-bandwidth" value="2039000000000" />
      <prop id="nodetwin.peak.fp64" value="19.5Tf" />
      <prop id="nodetwin.peak.fp32" value="19.5Tf" />
      <prop id="nodetwin.peak.tf32" value="156Tf" />
      <prop id="nodetwin.peak.fp16" value="312Tf" />
      <prop id="nodetwin.peak.bf16" value="312Tf" />
    </host>
    <host id="CUDA6" speed="15015Gf">
      <prop id="model" value="NVIDIA A100-SXM4-80GB" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="108" />
      <prop id="nodetwin.memory-bandwidth" value="2039000000000" />
      <prop id="nodetwin.peak.fp64" value="19.5Tf" />
      <prop id="nodetwin.peak.fp32" value="19.5Tf" />
      <prop id="nodetwin.peak.tf32" value="156Tf" />
      <prop id="nodetwin.peak.fp16" value="312Tf" />
      <prop id="nodetwin.peak.bf16" value="312Tf" />
    </host>
    <host id="CUDA7" speed="15015Gf">
      <prop id="model" value="NVIDIA A100-SXM4-80GB" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="108" />
      <prop id="nodetwin.memory-bandwidth" value="2039000000000" />
      <prop id="nodetwin.peak.fp64" value="19.5Tf" />
      <prop id="nodetwin.peak.fp32" value="19.5Tf" />
      <prop id="nodetwin.peak.tf32" value="156Tf" />
      <prop id="nodetwin.peak.fp16" value="312Tf" />
      <prop id="nodetwin.peak.bf16" value="312Tf" />
    </host>
    <!-- Edit bandwidth and latency freely: the props are relative to them. -->
    <link id="RAM-CUDA0" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="RAM-CUDA0" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="Share:switch0:uploads" bandwidth="26.782GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
    </link>
    <link id="Share" bandwidth="450GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
    </link>
    <link id="CUDA0-RAM" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="CUDA0-RAM" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="Share:switch0:downloads" bandwidth="26.782GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
    </link>
    <link id="CUDA0-CUDA0" bandwidth="866.58GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA0" />
    </link>
    <link id="RAM-CUDA1" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="CUDA1-RAM" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="RAM-CUDA1" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="CUDA1-RAM" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA1" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="CUDA1-RAM" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="CUDA1-CUDA1" bandwidth="866.58GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.queue" value="CUDA1-CUDA1" />
    </link>
    <link id="RAM-CUDA2" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="CUDA2-RAM" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="RAM-CUDA2" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="Share:switch1:uploads" bandwidth="26.782GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
    </link>
    <link id="CUDA2-RAM" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA2" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="CUDA2-RAM" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="Share:switch1:downloads" bandwidth="26.782GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
    </link>
    <link id="CUDA2-CUDA2" bandwidth="866.58GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.queue" value="CUDA2-CUDA2" />
    </link>
    <link id="RAM-CUDA3" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="CUDA3-RAM" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="RAM-CUDA3" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="CUDA3-RAM" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA3" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="CUDA3-RAM" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="CUDA3-CUDA3" bandwidth="866.58GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.queue" value="CUDA3-CUDA3" />
    </link>
    <link id="RAM-CUDA4" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="CUDA4-RAM" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="RAM-CUDA4" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="Share:switch2:uploads" bandwidth="26.782GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
    </link>
    <link id="CUDA4-RAM" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA4" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="CUDA4-RAM" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="Share:switch2:downloads" bandwidth="26.782GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
    </link>
    <link id="CUDA4-CUDA4" bandwidth="866.58GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.queue" value="CUDA4-CUDA4" />
    </link>
    <link id="RAM-CUDA5" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="CUDA5-RAM" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="RAM-CUDA5" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="CUDA5-RAM" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA5" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="CUDA5-RAM" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="CUDA5-CUDA5" bandwidth="866.58GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.queue" value="CUDA5-CUDA5" />
    </link>
    <link id="RAM-CUDA6" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="CUDA6-RAM" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="RAM-CUDA6" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="Share:switch3:uploads" bandwidth="26.782GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
    </link>
    <link id="CUDA6-RAM" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA6" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="CUDA6-RAM" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="Share:switch3:downloads" bandwidth="26.782GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
    </link>
    <link id="CUDA6-CUDA6" bandwidth="866.58GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.queue" value="CUDA6-CUDA6" />
    </link>
    <link id="RAM-CUDA7" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="CUDA7-RAM" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="RAM-CUDA7" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="CUDA7-RAM" bandwidth="26.782GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA7" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="CUDA7-RAM" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.05 65536:1.67 1048576:3.18 33554432:3.56" />
    </link>
    <link id="CUDA7-CUDA7" bandwidth="866.58GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.queue" value="CUDA7-CUDA7" />
    </link>
    <link id="CUDA0-fabric" bandwidth="267GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA0" />
      <prop id="nodetwin.overlap" value="0.85" />
    </link>
    <link id="fabric-CUDA1" bandwidth="267GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA1" />
    </link>
    <link id="fabric-CUDA2" bandwidth="267GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA2" />
    </link>
    <link id="fabric-CUDA3" bandwidth="267GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA3" />
    </link>
    <link id="fabric-CUDA4" bandwidth="267GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA4" />
    </link>
    <link id="fabric-CUDA5" bandwidth="267GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA5" />
    </link>
    <link id="fabric-CUDA6" bandwidth="267GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA6" />
    </link>
    <link id="fabric-CUDA7" bandwidth="267GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA7" />
    </link>
    <link id="CUDA1-fabric" bandwidth="267GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA1" />
      <prop id="nodetwin.overlap" value="0.85" />
    </link>
    <link id="fabric-CUDA0" bandwidth="267GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA0" />
    </link>
    <link id="CUDA2-fabric" bandwidth="267GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA2" />
      <prop id="nodetwin.overlap" value="0.85" />
    </link>
    <link id="CUDA3-fabric" bandwidth="267GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA3" />
      <prop id="nodetwin.overlap" value="0.85" />
    </link>
    <link id="CUDA4-fabric" bandwidth="267GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA4" />
      <prop id="nodetwin.overlap" value="0.85" />
    </link>
    <link id="CUDA5-fabric" bandwidth="267GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA5" />
      <prop id="nodetwin.overlap" value="0.85" />
    </link>
    <link id="CUDA6-fabric" bandwidth="267GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA6" />
      <prop id="nodetwin.overlap" value="0.85" />
    </link>
    <link id="CUDA7-fabric" bandwidth="267GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.owner" value="CUDA7" />
      <prop id="nodetwin.overlap" value="0.85" />
    </link>
    <route src="RAM" dst="CUDA0" symmetrical="NO">
      <link_ctn id="RAM-CUDA0" />
      <link_ctn id="Share:switch0:uploads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA0" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA0-RAM" />
      <link_ctn id="Share:switch0:downloads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA0" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA0-CUDA0" />
    </route>
    <route src="RAM" dst="CUDA1" symmetrical="NO">
      <link_ctn id="RAM-CUDA1" />
      <link_ctn id="Share:switch0:uploads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA1" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA1-RAM" />
      <link_ctn id="Share:switch0:downloads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA1" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA1-CUDA1" />
    </route>
    <route src="RAM" dst="CUDA2" symmetrical="NO">
      <link_ctn id="RAM-CUDA2" />
      <link_ctn id="Share:switch1:uploads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA2" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA2-RAM" />
      <link_ctn id="Share:switch1:downloads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA2" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA2-CUDA2" />
    </route>
    <route src="RAM" dst="CUDA3" symmetrical="NO">
      <link_ctn id="RAM-CUDA3" />
      <link_ctn id="Share:switch1:uploads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA3" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA3-RAM" />
      <link_ctn id="Share:switch1:downloads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA3" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA3-CUDA3" />
    </route>
    <route src="RAM" dst="CUDA4" symmetrical="NO">
      <link_ctn id="RAM-CUDA4" />
      <link_ctn id="Share:switch2:uploads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA4" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA4-RAM" />
      <link_ctn id="Share:switch2:downloads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA4" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA4-CUDA4" />
    </route>
    <route src="RAM" dst="CUDA5" symmetrical="NO">
      <link_ctn id="RAM-CUDA5" />
      <link_ctn id="Share:switch2:uploads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA5" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA5-RAM" />
      <link_ctn id="Share:switch2:downloads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA5" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA5-CUDA5" />
    </route>
    <route src="RAM" dst="CUDA6" symmetrical="NO">
      <link_ctn id="RAM-CUDA6" />
      <link_ctn id="Share:switch3:uploads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA6" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA6-RAM" />
      <link_ctn id="Share:switch3:downloads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA6" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA6-CUDA6" />
    </route>
    <route src="RAM" dst="CUDA7" symmetrical="NO">
      <link_ctn id="RAM-CUDA7" />
      <link_ctn id="Share:switch3:uploads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA7" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA7-RAM" />
      <link_ctn id="Share:switch3:downloads" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA7" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA7-CUDA7" />
    </route>
    <route src="CUDA0" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA0-fabric" />
      <link_ctn id="fabric-CUDA1" />
    </route>
    <route src="CUDA0" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA0-fabric" />
      <link_ctn id="fabric-CUDA2" />
    </route>
    <route src="CUDA0" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA0-fabric" />
      <link_ctn id="fabric-CUDA3" />
    </route>
    <route src="CUDA0" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA0-fabric" />
      <link_ctn id="fabric-CUDA4" />
    </route>
    <route src="CUDA0" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA0-fabric" />
      <link_ctn id="fabric-CUDA5" />
    </route>
    <route src="CUDA0" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA0-fabric" />
      <link_ctn id="fabric-CUDA6" />
    </route>
    <route src="CUDA0" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA0-fabric" />
      <link_ctn id="fabric-CUDA7" />
    </route>
    <route src="CUDA1" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA1-fabric" />
      <link_ctn id="fabric-CUDA0" />
    </route>
    <route src="CUDA1" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA1-fabric" />
      <link_ctn id="fabric-CUDA2" />
    </route>
    <route src="CUDA1" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA1-fabric" />
      <link_ctn id="fabric-CUDA3" />
    </route>
    <route src="CUDA1" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA1-fabric" />
      <link_ctn id="fabric-CUDA4" />
    </route>
    <route src="CUDA1" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA1-fabric" />
      <link_ctn id="fabric-CUDA5" />
    </route>
    <route src="CUDA1" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA1-fabric" />
      <link_ctn id="fabric-CUDA6" />
    </route>
    <route src="CUDA1" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA1-fabric" />
      <link_ctn id="fabric-CUDA7" />
    </route>
    <route src="CUDA2" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA2-fabric" />
      <link_ctn id="fabric-CUDA0" />
    </route>
    <route src="CUDA2" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA2-fabric" />
      <link_ctn id="fabric-CUDA1" />
    </route>
    <route src="CUDA2" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA2-fabric" />
      <link_ctn id="fabric-CUDA3" />
    </route>
    <route src="CUDA2" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA2-fabric" />
      <link_ctn id="fabric-CUDA4" />
    </route>
    <route src="CUDA2" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA2-fabric" />
      <link_ctn id="fabric-CUDA5" />
    </route>
    <route src="CUDA2" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA2-fabric" />
      <link_ctn id="fabric-CUDA6" />
    </route>
    <route src="CUDA2" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA2-fabric" />
      <link_ctn id="fabric-CUDA7" />
    </route>
    <route src="CUDA3" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA3-fabric" />
      <link_ctn id="fabric-CUDA0" />
    </route>
    <route src="CUDA3" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA3-fabric" />
      <link_ctn id="fabric-CUDA1" />
    </route>
    <route src="CUDA3" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA3-fabric" />
      <link_ctn id="fabric-CUDA2" />
    </route>
    <route src="CUDA3" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA3-fabric" />
      <link_ctn id="fabric-CUDA4" />
    </route>
    <route src="CUDA3" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA3-fabric" />
      <link_ctn id="fabric-CUDA5" />
    </route>
    <route src="CUDA3" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA3-fabric" />
      <link_ctn id="fabric-CUDA6" />
    </route>
    <route src="CUDA3" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA3-fabric" />
      <link_ctn id="fabric-CUDA7" />
    </route>
    <route src="CUDA4" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA4-fabric" />
      <link_ctn id="fabric-CUDA0" />
    </route>
    <route src="CUDA4" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA4-fabric" />
      <link_ctn id="fabric-CUDA1" />
    </route>
    <route src="CUDA4" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA4-fabric" />
      <link_ctn id="fabric-CUDA2" />
    </route>
    <route src="CUDA4" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA4-fabric" />
      <link_ctn id="fabric-CUDA3" />
    </route>
    <route src="CUDA4" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA4-fabric" />
      <link_ctn id="fabric-CUDA5" />
    </route>
    <route src="CUDA4" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA4-fabric" />
      <link_ctn id="fabric-CUDA6" />
    </route>
    <route src="CUDA4" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA4-fabric" />
      <link_ctn id="fabric-CUDA7" />
    </route>
    <route src="CUDA5" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA5-fabric" />
      <link_ctn id="fabric-CUDA0" />
    </route>
    <route src="CUDA5" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA5-fabric" />
      <link_ctn id="fabric-CUDA1" />
    </route>
    <route src="CUDA5" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA5-fabric" />
      <link_ctn id="fabric-CUDA2" />
    </route>
    <route src="CUDA5" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA5-fabric" />
      <link_ctn id="fabric-CUDA3" />
    </route>
    <route src="CUDA5" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA5-fabric" />
      <link_ctn id="fabric-CUDA4" />
    </route>
    <route src="CUDA5" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA5-fabric" />
      <link_ctn id="fabric-CUDA6" />
    </route>
    <route src="CUDA5" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA5-fabric" />
      <link_ctn id="fabric-CUDA7" />
    </route>
    <route src="CUDA6" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA6-fabric" />
      <link_ctn id="fabric-CUDA0" />
    </route>
    <route src="CUDA6" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA6-fabric" />
      <link_ctn id="fabric-CUDA1" />
    </route>
    <route src="CUDA6" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA6-fabric" />
      <link_ctn id="fabric-CUDA2" />
    </route>
    <route src="CUDA6" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA6-fabric" />
      <link_ctn id="fabric-CUDA3" />
    </route>
    <route src="CUDA6" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA6-fabric" />
      <link_ctn id="fabric-CUDA4" />
    </route>
    <route src="CUDA6" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA6-fabric" />
      <link_ctn id="fabric-CUDA5" />
    </route>
    <route src="CUDA6" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA6-fabric" />
      <link_ctn id="fabric-CUDA7" />
    </route>
    <route src="CUDA7" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA7-fabric" />
      <link_ctn id="fabric-CUDA0" />
    </route>
    <route src="CUDA7" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA7-fabric" />
      <link_ctn id="fabric-CUDA1" />
    </route>
    <route src="CUDA7" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA7-fabric" />
      <link_ctn id="fabric-CUDA2" />
    </route>
    <route src="CUDA7" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA7-fabric" />
      <link_ctn id="fabric-CUDA3" />
    </route>
    <route src="CUDA7" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA7-fabric" />
      <link_ctn id="fabric-CUDA4" />
    </route>
    <route src="CUDA7" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA7-fabric" />
      <link_ctn id="fabric-CUDA5" />
    </route>
    <route src="CUDA7" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA7-fabric" />
      <link_ctn id="fabric-CUDA6" />
    </route>
  </zone>
</platform>
