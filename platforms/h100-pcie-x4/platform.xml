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
  <zone id="h100-pcie-x4" routing="Full">
    <prop id="nodetwin.format" value="1" />
    <prop id="nodetwin.description" value="4 x NVIDIA H100 PCIe, estimated from data sheets" />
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
    <host id="CUDA0" speed="39270Gf">
      <prop id="model" value="NVIDIA H100 PCIe" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="114" />
      <prop id="nodetwin.memory-bandwidth" value="2000000000000" />
      <prop id="nodetwin.peak.fp64" value="51Tf" />
      <prop id="nodetwin.peak.fp32" value="51Tf" />
      <prop id="nodetwin.peak.tf32" value="378Tf" />
      <prop id="nodetwin.peak.fp16" value="756Tf" />
      <prop id="nodetwin.peak.bf16" value="756Tf" />
      <prop id="nodetwin.peak.fp8" value="1513Tf" />
    </host>
    <host id="CUDA1" speed="39270Gf">
      <prop id="model" value="NVIDIA H100 PCIe" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="114" />
      <prop id="nodetwin.memory-bandwidth" value="2000000000000" />
      <prop id="nodetwin.peak.fp64" value="51Tf" />
      <prop id="nodetwin.peak.fp32" value="51Tf" />
      <prop id="nodetwin.peak.tf32" value="378Tf" />
      <prop id="nodetwin.peak.fp16" value="756Tf" />
      <prop id="nodetwin.peak.bf16" value="756Tf" />
      <prop id="nodetwin.peak.fp8" value="1513Tf" />
    </host>
    <host id="CUDA2" speed="39270Gf">
      <prop id="model" value="NVIDIA H100 PCIe" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="114" />
      <prop id="nodetwin.memory-bandwidth" value="2000000000000" />
      <prop id="nodetwin.peak.fp64" value="51Tf" />
      <prop id="nodetwin.peak.fp32" value="51Tf" />
      <prop id="nodetwin.peak.tf32" value="378Tf" />
      <prop id="nodetwin.peak.fp16" value="756Tf" />
      <prop id="nodetwin.peak.bf16" value="756Tf" />
      <prop id="nodetwin.peak.fp8" value="1513Tf" />
    </host>
    <host id="CUDA3" speed="39270Gf">
      <prop id="model" value="NVIDIA H100 PCIe" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="114" />
      <prop id="nodetwin.memory-bandwidth" value="2000000000000" />
      <prop id="nodetwin.peak.fp64" value="51Tf" />
      <prop id="nodetwin.peak.fp32" value="51Tf" />
      <prop id="nodetwin.peak.tf32" value="378Tf" />
      <prop id="nodetwin.peak.fp16" value="756Tf" />
      <prop id="nodetwin.peak.bf16" value="756Tf" />
      <prop id="nodetwin.peak.fp8" value="1513Tf" />
    </host>
    <!-- Edit bandwidth and latency freely: the props are relative to them. -->
    <link id="RAM-CUDA0" bandwidth="53.563GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="RAM-CUDA0" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.07 65536:1.91 1048576:5.52 33554432:7.07" />
    </link>
    <link id="Share" bandwidth="225GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
    </link>
    <link id="CUDA0-RAM" bandwidth="53.563GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="CUDA0-RAM" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.07 65536:1.91 1048576:5.52 33554432:7.07" />
    </link>
    <link id="CUDA0-CUDA0" bandwidth="850GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA0" />
    </link>
    <link id="RAM-CUDA1" bandwidth="53.563GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="CUDA1-RAM" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="RAM-CUDA1" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.07 65536:1.91 1048576:5.52 33554432:7.07" />
    </link>
    <link id="CUDA1-RAM" bandwidth="53.563GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA1" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="CUDA1-RAM" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.07 65536:1.91 1048576:5.52 33554432:7.07" />
    </link>
    <link id="CUDA1-CUDA1" bandwidth="850GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.queue" value="CUDA1-CUDA1" />
    </link>
    <link id="RAM-CUDA2" bandwidth="53.563GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="CUDA2-RAM" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="RAM-CUDA2" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.07 65536:1.91 1048576:5.52 33554432:7.07" />
    </link>
    <link id="CUDA2-RAM" bandwidth="53.563GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA2" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="CUDA2-RAM" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.07 65536:1.91 1048576:5.52 33554432:7.07" />
    </link>
    <link id="CUDA2-CUDA2" bandwidth="850GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.queue" value="CUDA2-CUDA2" />
    </link>
    <link id="RAM-CUDA3" bandwidth="53.563GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="CUDA3-RAM" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="RAM-CUDA3" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.07 65536:1.91 1048576:5.52 33554432:7.07" />
    </link>
    <link id="CUDA3-RAM" bandwidth="53.563GBps" latency="7us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA3" />
      <prop id="nodetwin.duplex" value="0.88" />
      <prop id="nodetwin.queue" value="CUDA3-RAM" />
      <prop id="nodetwin.overlap" value="0.85" />
      <prop id="nodetwin.curve.pageable" value="4096:1.07 65536:1.91 1048576:5.52 33554432:7.07" />
    </link>
    <link id="CUDA3-CUDA3" bandwidth="850GBps" latency="9us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.queue" value="CUDA3-CUDA3" />
    </link>
    <route src="RAM" dst="CUDA0" symmetrical="NO">
      <link_ctn id="RAM-CUDA0" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA0" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA0-RAM" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA0" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA0-CUDA0" />
    </route>
    <route src="RAM" dst="CUDA1" symmetrical="NO">
      <link_ctn id="RAM-CUDA1" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA1" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA1-RAM" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA1" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA1-CUDA1" />
    </route>
    <route src="RAM" dst="CUDA2" symmetrical="NO">
      <link_ctn id="RAM-CUDA2" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA2" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA2-RAM" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA2" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA2-CUDA2" />
    </route>
    <route src="RAM" dst="CUDA3" symmetrical="NO">
      <link_ctn id="RAM-CUDA3" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA3" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA3-RAM" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA3" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA3-CUDA3" />
    </route>
    <route src="CUDA0" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA0-RAM" />
      <link_ctn id="RAM-CUDA1" />
    </route>
    <route src="CUDA0" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA0-RAM" />
      <link_ctn id="RAM-CUDA2" />
    </route>
    <route src="CUDA0" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA0-RAM" />
      <link_ctn id="RAM-CUDA3" />
    </route>
    <route src="CUDA1" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA1-RAM" />
      <link_ctn id="RAM-CUDA0" />
    </route>
    <route src="CUDA1" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA1-RAM" />
      <link_ctn id="RAM-CUDA2" />
    </route>
    <route src="CUDA1" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA1-RAM" />
      <link_ctn id="RAM-CUDA3" />
    </route>
    <route src="CUDA2" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA2-RAM" />
      <link_ctn id="RAM-CUDA0" />
    </route>
    <route src="CUDA2" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA2-RAM" />
      <link_ctn id="RAM-CUDA1" />
    </route>
    <route src="CUDA2" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA2-RAM" />
      <link_ctn id="RAM-CUDA3" />
    </route>
    <route src="CUDA3" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA3-RAM" />
      <link_ctn id="RAM-CUDA0" />
    </route>
    <route src="CUDA3" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA3-RAM" />
      <link_ctn id="RAM-CUDA1" />
    </route>
    <route src="CUDA3" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA3-RAM" />
      <link_ctn id="RAM-CUDA2" />
    </route>
  </zone>
</platform>
