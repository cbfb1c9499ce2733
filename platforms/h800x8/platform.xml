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
  <zone id="h800x8" routing="Full">
    <prop id="nodetwin.format" value="1" />
    <prop id="nodetwin.description" value="8 x NVIDIA H800, from published nvbandwidth figures and not measured by nodetwin; latencies, cores and kernels are estimated" />
    <host id="MAIN" speed="2Gf" />
    <host id="RAM" speed="2Gf" />
    <host id="CUDA0" speed="51590Gf">
      <prop id="model" value="NVIDIA H800" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="132" />
      <prop id="nodetwin.memory-bandwidth" value="3350000000000" />
      <prop id="nodetwin.peak.fp64" value="1Tf" />
      <prop id="nodetwin.peak.fp32" value="67Tf" />
      <prop id="nodetwin.peak.tf32" value="494Tf" />
      <prop id="nodetwin.peak.fp16" value="989Tf" />
      <prop id="nodetwin.peak.bf16" value="989Tf" />
      <prop id="nodetwin.peak.fp8" value="1979Tf" />
    </host>
    <host id="CUDA1" speed="51590Gf">
      <prop id="model" value="NVIDIA H800" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="132" />
      <prop id="nodetwin.memory-bandwidth" value="3350000000000" />
      <prop id="nodetwin.peak.fp64" value="1Tf" />
      <prop id="nodetwin.peak.fp32" value="67Tf" />
      <prop id="nodetwin.peak.tf32" value="494Tf" />
      <prop id="nodetwin.peak.fp16" value="989Tf" />
      <prop id="nodetwin.peak.bf16" value="989Tf" />
      <prop id="nodetwin.peak.fp8" value="1979Tf" />
    </host>
    <host id="CUDA2" speed="51590Gf">
      <prop id="model" value="NVIDIA H800" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="132" />
      <prop id="nodetwin.memory-bandwidth" value="3350000000000" />
      <prop id="nodetwin.peak.fp64" value="1Tf" />
      <prop id="nodetwin.peak.fp32" value="67Tf" />
      <prop id="nodetwin.peak.tf32" value="494Tf" />
      <prop id="nodetwin.peak.fp16" value="989Tf" />
      <prop id="nodetwin.peak.bf16" value="989Tf" />
      <prop id="nodetwin.peak.fp8" value="1979Tf" />
    </host>
    <host id="CUDA3" speed="51590Gf">
      <prop id="model" value="NVIDIA H800" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="132" />
      <prop id="nodetwin.memory-bandwidth" value="3350000000000" />
      <prop id="nodetwin.peak.fp64" value="1Tf" />
      <prop id="nodetwin.peak.fp32" value="67Tf" />
      <prop id="nodetwin.peak.tf32" value="494Tf" />
      <prop id="nodetwin.peak.fp16" value="989Tf" />
      <prop id="nodetwin.peak.bf16" value="989Tf" />
      <prop id="nodetwin.peak.fp8" value="1979Tf" />
    </host>
    <host id="CUDA4" speed="51590Gf">
      <prop id="model" value="NVIDIA H800" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="132" />
      <prop id="nodetwin.memory-bandwidth" value="3350000000000" />
      <prop id="nodetwin.peak.fp64" value="1Tf" />
      <prop id="nodetwin.peak.fp32" value="67Tf" />
      <prop id="nodetwin.peak.tf32" value="494Tf" />
      <prop id="nodetwin.peak.fp16" value="989Tf" />
      <prop id="nodetwin.peak.bf16" value="989Tf" />
      <prop id="nodetwin.peak.fp8" value="1979Tf" />
    </host>
    <host id="CUDA5" speed="51590Gf">
      <prop id="model" value="NVIDIA H800" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="132" />
      <prop id="nodetwin.memory-bandwidth" value="3350000000000" />
      <prop id="nodetwin.peak.fp64" value="1Tf" />
      <prop id="nodetwin.peak.fp32" value="67Tf" />
      <prop id="nodetwin.peak.tf32" value="494Tf" />
      <prop id="nodetwin.peak.fp16" value="989Tf" />
      <prop id="nodetwin.peak.bf16" value="989Tf" />
      <prop id="nodetwin.peak.fp8" value="1979Tf" />
    </host>
    <host id="CUDA6" speed="51590Gf">
      <prop id="model" value="NVIDIA H800" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="132" />
      <prop id="nodetwin.memory-bandwidth" value="3350000000000" />
      <prop id="nodetwin.peak.fp64" value="1Tf" />
      <prop id="nodetwin.peak.fp32" value="67Tf" />
      <prop id="nodetwin.peak.tf32" value="494Tf" />
      <prop id="nodetwin.peak.fp16" value="989Tf" />
      <prop id="nodetwin.peak.bf16" value="989Tf" />
      <prop id="nodetwin.peak.fp8" value="1979Tf" />
    </host>
    <host id="CUDA7" speed="51590Gf">
      <prop id="model" value="NVIDIA H800" />
      <prop id="memsize" value="85039513600" />
      <prop id="nodetwin.calls.multiprocessors" value="132" />
      <prop id="nodetwin.memory-bandwidth" value="3350000000000" />
      <prop id="nodetwin.peak.fp64" value="1Tf" />
      <prop id="nodetwin.peak.fp32" value="67Tf" />
      <prop id="nodetwin.peak.tf32" value="494Tf" />
      <prop id="nodetwin.peak.fp16" value="989Tf" />
      <prop id="nodetwin.peak.bf16" value="989Tf" />
      <prop id="nodetwin.peak.fp8" value="1979Tf" />
    </host>
    <host id="CPU0" speed="2Gf" />
    <host id="CPU1" speed="2Gf" />
    <host id="CPU2" speed="2Gf" />
    <host id="CPU3" speed="2Gf" />
    <host id="CPU4" speed="2Gf" />
    <host id="CPU5" speed="2Gf" />
    <host id="CPU6" speed="2Gf" />
    <host id="CPU7" speed="2Gf" />
    <host id="CPU8" speed="2Gf" />
    <!-- Edit bandwidth and latency freely: the props are relative to them. -->
    <link id="RAM-CUDA0" bandwidth="55.28GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.9542" />
      <prop id="nodetwin.queue" value="CUDA0:upload" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="RAM-CUDA1" bandwidth="55.3GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA1-RAM" />
      <prop id="nodetwin.duplex" value="0.9463" />
      <prop id="nodetwin.queue" value="CUDA1:upload" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="RAM-CUDA2" bandwidth="55.32GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA2-RAM" />
      <prop id="nodetwin.duplex" value="0.9573" />
      <prop id="nodetwin.queue" value="CUDA2:upload" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="RAM-CUDA3" bandwidth="55.3GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA3-RAM" />
      <prop id="nodetwin.duplex" value="0.9559" />
      <prop id="nodetwin.queue" value="CUDA3:upload" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="RAM-CUDA4" bandwidth="55.31GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA4-RAM" />
      <prop id="nodetwin.duplex" value="0.9528" />
      <prop id="nodetwin.queue" value="CUDA4:upload" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="RAM-CUDA5" bandwidth="55.34GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA5-RAM" />
      <prop id="nodetwin.duplex" value="0.9559" />
      <prop id="nodetwin.queue" value="CUDA5:upload" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="RAM-CUDA6" bandwidth="55.32GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA6-RAM" />
      <prop id="nodetwin.duplex" value="0.9573" />
      <prop id="nodetwin.queue" value="CUDA6:upload" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="RAM-CUDA7" bandwidth="55.34GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA7-RAM" />
      <prop id="nodetwin.duplex" value="0.955" />
      <prop id="nodetwin.queue" value="CUDA7:upload" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA0-RAM" bandwidth="55.15GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.625" />
      <prop id="nodetwin.queue" value="CUDA0:download" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA0-CUDA1" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA1-CUDA0" />
      <prop id="nodetwin.duplex" value="0.9901" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA1" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA0-CUDA2" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA2-CUDA0" />
      <prop id="nodetwin.duplex" value="0.9896" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA2" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA0-CUDA3" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA3-CUDA0" />
      <prop id="nodetwin.duplex" value="0.9898" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA3" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA0-CUDA4" bandwidth="176.11GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA4-CUDA0" />
      <prop id="nodetwin.duplex" value="0.9896" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA4" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA0-CUDA5" bandwidth="176.05GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA5-CUDA0" />
      <prop id="nodetwin.duplex" value="0.9901" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA5" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA0-CUDA6" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA6-CUDA0" />
      <prop id="nodetwin.duplex" value="0.9901" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA6" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA0-CUDA7" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA7-CUDA0" />
      <prop id="nodetwin.duplex" value="0.9899" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA7" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA1-RAM" bandwidth="55.15GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="RAM-CUDA1" />
      <prop id="nodetwin.duplex" value="0.9157" />
      <prop id="nodetwin.queue" value="CUDA1:download" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA1-CUDA0" bandwidth="176.14GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA0-CUDA1" />
      <prop id="nodetwin.duplex" value="0.9902" />
      <prop id="nodetwin.queue" value="CUDA1-CUDA0" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA1-CUDA2" bandwidth="176.14GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA2-CUDA1" />
      <prop id="nodetwin.duplex" value="0.9904" />
      <prop id="nodetwin.queue" value="CUDA1-CUDA2" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA1-CUDA3" bandwidth="176.14GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA3-CUDA1" />
      <prop id="nodetwin.duplex" value="0.99" />
      <prop id="nodetwin.queue" value="CUDA1-CUDA3" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA1-CUDA4" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA4-CUDA1" />
      <prop id="nodetwin.duplex" value="0.9907" />
      <prop id="nodetwin.queue" value="CUDA1-CUDA4" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA1-CUDA5" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA5-CUDA1" />
      <prop id="nodetwin.duplex" value="0.9904" />
      <prop id="nodetwin.queue" value="CUDA1-CUDA5" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA1-CUDA6" bandwidth="176.2GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA6-CUDA1" />
      <prop id="nodetwin.duplex" value="0.9897" />
      <prop id="nodetwin.queue" value="CUDA1-CUDA6" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA1-CUDA7" bandwidth="176.05GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA7-CUDA1" />
      <prop id="nodetwin.duplex" value="0.9903" />
      <prop id="nodetwin.queue" value="CUDA1-CUDA7" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA2-RAM" bandwidth="55.15GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="RAM-CUDA2" />
      <prop id="nodetwin.duplex" value="0.6239" />
      <prop id="nodetwin.queue" value="CUDA2:download" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA2-CUDA0" bandwidth="176.14GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA0-CUDA2" />
      <prop id="nodetwin.duplex" value="0.9901" />
      <prop id="nodetwin.queue" value="CUDA2-CUDA0" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA2-CUDA1" bandwidth="176.11GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA1-CUDA2" />
      <prop id="nodetwin.duplex" value="0.9904" />
      <prop id="nodetwin.queue" value="CUDA2-CUDA1" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA2-CUDA3" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA3-CUDA2" />
      <prop id="nodetwin.duplex" value="0.9899" />
      <prop id="nodetwin.queue" value="CUDA2-CUDA3" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA2-CUDA4" bandwidth="176.05GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA4-CUDA2" />
      <prop id="nodetwin.duplex" value="0.9905" />
      <prop id="nodetwin.queue" value="CUDA2-CUDA4" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA2-CUDA5" bandwidth="176.05GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA5-CUDA2" />
      <prop id="nodetwin.duplex" value="0.9899" />
      <prop id="nodetwin.queue" value="CUDA2-CUDA5" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA2-CUDA6" bandwidth="176.05GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA6-CUDA2" />
      <prop id="nodetwin.duplex" value="0.9905" />
      <prop id="nodetwin.queue" value="CUDA2-CUDA6" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA2-CUDA7" bandwidth="176.11GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA7-CUDA2" />
      <prop id="nodetwin.duplex" value="0.9901" />
      <prop id="nodetwin.queue" value="CUDA2-CUDA7" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA3-RAM" bandwidth="55.15GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="RAM-CUDA3" />
      <prop id="nodetwin.duplex" value="0.6296" />
      <prop id="nodetwin.queue" value="CUDA3:download" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA3-CUDA0" bandwidth="176.14GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA0-CUDA3" />
      <prop id="nodetwin.duplex" value="0.9901" />
      <prop id="nodetwin.queue" value="CUDA3-CUDA0" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA3-CUDA1" bandwidth="176.14GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA1-CUDA3" />
      <prop id="nodetwin.duplex" value="0.9904" />
      <prop id="nodetwin.queue" value="CUDA3-CUDA1" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA3-CUDA2" bandwidth="176.11GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA2-CUDA3" />
      <prop id="nodetwin.duplex" value="0.9906" />
      <prop id="nodetwin.queue" value="CUDA3-CUDA2" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA3-CUDA4" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA4-CUDA3" />
      <prop id="nodetwin.duplex" value="0.9903" />
      <prop id="nodetwin.queue" value="CUDA3-CUDA4" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA3-CUDA5" bandwidth="176.17GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA5-CUDA3" />
      <prop id="nodetwin.duplex" value="0.9901" />
      <prop id="nodetwin.queue" value="CUDA3-CUDA5" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA3-CUDA6" bandwidth="176.17GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA6-CUDA3" />
      <prop id="nodetwin.duplex" value="0.9899" />
      <prop id="nodetwin.queue" value="CUDA3-CUDA6" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA3-CUDA7" bandwidth="176.2GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA7-CUDA3" />
      <prop id="nodetwin.duplex" value="0.9896" />
      <prop id="nodetwin.queue" value="CUDA3-CUDA7" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA4-RAM" bandwidth="55.09GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="RAM-CUDA4" />
      <prop id="nodetwin.duplex" value="0.6224" />
      <prop id="nodetwin.queue" value="CUDA4:download" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA4-CUDA0" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA0-CUDA4" />
      <prop id="nodetwin.duplex" value="0.9906" />
      <prop id="nodetwin.queue" value="CUDA4-CUDA0" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA4-CUDA1" bandwidth="176.11GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA1-CUDA4" />
      <prop id="nodetwin.duplex" value="0.9902" />
      <prop id="nodetwin.queue" value="CUDA4-CUDA1" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA4-CUDA2" bandwidth="176.02GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA2-CUDA4" />
      <prop id="nodetwin.duplex" value="0.9905" />
      <prop id="nodetwin.queue" value="CUDA4-CUDA2" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA4-CUDA3" bandwidth="176.11GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA3-CUDA4" />
      <prop id="nodetwin.duplex" value="0.9902" />
      <prop id="nodetwin.queue" value="CUDA4-CUDA3" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA4-CUDA5" bandwidth="176.14GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA5-CUDA4" />
      <prop id="nodetwin.duplex" value="0.99" />
      <prop id="nodetwin.queue" value="CUDA4-CUDA5" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA4-CUDA6" bandwidth="176.14GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA6-CUDA4" />
      <prop id="nodetwin.duplex" value="0.9898" />
      <prop id="nodetwin.queue" value="CUDA4-CUDA6" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA4-CUDA7" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA7-CUDA4" />
      <prop id="nodetwin.duplex" value="0.9907" />
      <prop id="nodetwin.queue" value="CUDA4-CUDA7" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA5-RAM" bandwidth="55.13GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="RAM-CUDA5" />
      <prop id="nodetwin.duplex" value="0.6236" />
      <prop id="nodetwin.queue" value="CUDA5:download" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA5-CUDA0" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA0-CUDA5" />
      <prop id="nodetwin.duplex" value="0.9903" />
      <prop id="nodetwin.queue" value="CUDA5-CUDA0" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA5-CUDA1" bandwidth="176.17GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA1-CUDA5" />
      <prop id="nodetwin.duplex" value="0.9894" />
      <prop id="nodetwin.queue" value="CUDA5-CUDA1" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA5-CUDA2" bandwidth="175.99GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA2-CUDA5" />
      <prop id="nodetwin.duplex" value="0.9908" />
      <prop id="nodetwin.queue" value="CUDA5-CUDA2" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA5-CUDA3" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA3-CUDA5" />
      <prop id="nodetwin.duplex" value="0.9903" />
      <prop id="nodetwin.queue" value="CUDA5-CUDA3" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA5-CUDA4" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA4-CUDA5" />
      <prop id="nodetwin.duplex" value="0.9904" />
      <prop id="nodetwin.queue" value="CUDA5-CUDA4" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA5-CUDA6" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA6-CUDA5" />
      <prop id="nodetwin.duplex" value="0.9901" />
      <prop id="nodetwin.queue" value="CUDA5-CUDA6" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA5-CUDA7" bandwidth="176.11GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA7-CUDA5" />
      <prop id="nodetwin.duplex" value="0.9898" />
      <prop id="nodetwin.queue" value="CUDA5-CUDA7" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA6-RAM" bandwidth="55.1GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="RAM-CUDA6" />
      <prop id="nodetwin.duplex" value="0.6245" />
      <prop id="nodetwin.queue" value="CUDA6:download" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA6-CUDA0" bandwidth="176.11GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA0-CUDA6" />
      <prop id="nodetwin.duplex" value="0.9901" />
      <prop id="nodetwin.queue" value="CUDA6-CUDA0" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA6-CUDA1" bandwidth="176.17GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA1-CUDA6" />
      <prop id="nodetwin.duplex" value="0.9896" />
      <prop id="nodetwin.queue" value="CUDA6-CUDA1" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA6-CUDA2" bandwidth="176.14GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA2-CUDA6" />
      <prop id="nodetwin.duplex" value="0.9898" />
      <prop id="nodetwin.queue" value="CUDA6-CUDA2" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA6-CUDA3" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA3-CUDA6" />
      <prop id="nodetwin.duplex" value="0.9901" />
      <prop id="nodetwin.queue" value="CUDA6-CUDA3" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA6-CUDA4" bandwidth="176.14GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA4-CUDA6" />
      <prop id="nodetwin.duplex" value="0.99" />
      <prop id="nodetwin.queue" value="CUDA6-CUDA4" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA6-CUDA5" bandwidth="176.05GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA5-CUDA6" />
      <prop id="nodetwin.duplex" value="0.9903" />
      <prop id="nodetwin.queue" value="CUDA6-CUDA5" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA6-CUDA7" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA7-CUDA6" />
      <prop id="nodetwin.duplex" value="0.9903" />
      <prop id="nodetwin.queue" value="CUDA6-CUDA7" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA7-RAM" bandwidth="55.13GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="RAM-CUDA7" />
      <prop id="nodetwin.duplex" value="0.6291" />
      <prop id="nodetwin.queue" value="CUDA7:download" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA7-CUDA0" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA0-CUDA7" />
      <prop id="nodetwin.duplex" value="0.9899" />
      <prop id="nodetwin.queue" value="CUDA7-CUDA0" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA7-CUDA1" bandwidth="176.14GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA1-CUDA7" />
      <prop id="nodetwin.duplex" value="0.9898" />
      <prop id="nodetwin.queue" value="CUDA7-CUDA1" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA7-CUDA2" bandwidth="176.11GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA2-CUDA7" />
      <prop id="nodetwin.duplex" value="0.9902" />
      <prop id="nodetwin.queue" value="CUDA7-CUDA2" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA7-CUDA3" bandwidth="176.08GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA3-CUDA7" />
      <prop id="nodetwin.duplex" value="0.9903" />
      <prop id="nodetwin.queue" value="CUDA7-CUDA3" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA7-CUDA4" bandwidth="176.05GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA4-CUDA7" />
      <prop id="nodetwin.duplex" value="0.9903" />
      <prop id="nodetwin.queue" value="CUDA7-CUDA4" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA7-CUDA5" bandwidth="176.11GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA5-CUDA7" />
      <prop id="nodetwin.duplex" value="0.9899" />
      <prop id="nodetwin.queue" value="CUDA7-CUDA5" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="CUDA7-CUDA6" bandwidth="176.02GBps" latency="10us">
      <prop id="nodetwin.origin" value="imported" />
      <prop id="nodetwin.opposite" value="CUDA6-CUDA7" />
      <prop id="nodetwin.duplex" value="0.9905" />
      <prop id="nodetwin.queue" value="CUDA7-CUDA6" />
      <prop id="nodetwin.latency-origin" value="estimated" />
    </link>
    <link id="Share:CUDA0" bandwidth="87.226GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA1" bandwidth="102.84GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA2" bandwidth="87.375GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA3" bandwidth="87.592GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA4" bandwidth="86.996GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA5" bandwidth="87.287GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA6" bandwidth="87.377GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA7" bandwidth="87.541GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share" bandwidth="455.56GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA0:out" bandwidth="176.13GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA6:out" bandwidth="176.19GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA5:out" bandwidth="176.19GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA4:out" bandwidth="176.16GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA7:out" bandwidth="176.16GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA2:out" bandwidth="176.16GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA1:out" bandwidth="176.22GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA3:out" bandwidth="176.22GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA1:in" bandwidth="177.65GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA4:in" bandwidth="177.69GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA5:in" bandwidth="177.7GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA6:in" bandwidth="177.7GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA7:in" bandwidth="177.7GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA0:in" bandwidth="177.71GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA3:in" bandwidth="177.72GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:CUDA2:in" bandwidth="177.73GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <link id="Share:downloads" bandwidth="358.7GBps" latency="0us">
      <prop id="nodetwin.origin" value="imported" />
    </link>
    <route src="RAM" dst="CUDA0" symmetrical="NO">
      <link_ctn id="RAM-CUDA0" />
      <link_ctn id="Share:CUDA0" />
      <link_ctn id="Share" />
    </route>
    <route src="RAM" dst="CUDA1" symmetrical="NO">
      <link_ctn id="RAM-CUDA1" />
      <link_ctn id="Share:CUDA1" />
      <link_ctn id="Share" />
    </route>
    <route src="RAM" dst="CUDA2" symmetrical="NO">
      <link_ctn id="RAM-CUDA2" />
      <link_ctn id="Share:CUDA2" />
      <link_ctn id="Share" />
    </route>
    <route src="RAM" dst="CUDA3" symmetrical="NO">
      <link_ctn id="RAM-CUDA3" />
      <link_ctn id="Share:CUDA3" />
      <link_ctn id="Share" />
    </route>
    <route src="RAM" dst="CUDA4" symmetrical="NO">
      <link_ctn id="RAM-CUDA4" />
      <link_ctn id="Share:CUDA4" />
      <link_ctn id="Share" />
    </route>
    <route src="RAM" dst="CUDA5" symmetrical="NO">
      <link_ctn id="RAM-CUDA5" />
      <link_ctn id="Share:CUDA5" />
      <link_ctn id="Share" />
    </route>
    <route src="RAM" dst="CUDA6" symmetrical="NO">
      <link_ctn id="RAM-CUDA6" />
      <link_ctn id="Share:CUDA6" />
      <link_ctn id="Share" />
    </route>
    <route src="RAM" dst="CUDA7" symmetrical="NO">
      <link_ctn id="RAM-CUDA7" />
      <link_ctn id="Share:CUDA7" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA0" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA0-RAM" />
      <link_ctn id="Share:CUDA0" />
      <link_ctn id="Share" />
      <link_ctn id="Share:downloads" />
    </route>
    <route src="CUDA0" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA0-CUDA1" />
      <link_ctn id="Share:CUDA0:out" />
      <link_ctn id="Share:CUDA1:in" />
    </route>
    <route src="CUDA0" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA0-CUDA2" />
      <link_ctn id="Share:CUDA0:out" />
      <link_ctn id="Share:CUDA2:in" />
    </route>
    <route src="CUDA0" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA0-CUDA3" />
      <link_ctn id="Share:CUDA0:out" />
      <link_ctn id="Share:CUDA3:in" />
    </route>
    <route src="CUDA0" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA0-CUDA4" />
      <link_ctn id="Share:CUDA0:out" />
      <link_ctn id="Share:CUDA4:in" />
    </route>
    <route src="CUDA0" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA0-CUDA5" />
      <link_ctn id="Share:CUDA0:out" />
      <link_ctn id="Share:CUDA5:in" />
    </route>
    <route src="CUDA0" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA0-CUDA6" />
      <link_ctn id="Share:CUDA0:out" />
      <link_ctn id="Share:CUDA6:in" />
    </route>
    <route src="CUDA0" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA0-CUDA7" />
      <link_ctn id="Share:CUDA0:out" />
      <link_ctn id="Share:CUDA7:in" />
    </route>
    <route src="CUDA1" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA1-RAM" />
      <link_ctn id="Share:CUDA1" />
      <link_ctn id="Share" />
      <link_ctn id="Share:downloads" />
    </route>
    <route src="CUDA1" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA1-CUDA0" />
      <link_ctn id="Share:CUDA1:out" />
      <link_ctn id="Share:CUDA0:in" />
    </route>
    <route src="CUDA1" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA1-CUDA2" />
      <link_ctn id="Share:CUDA1:out" />
      <link_ctn id="Share:CUDA2:in" />
    </route>
    <route src="CUDA1" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA1-CUDA3" />
      <link_ctn id="Share:CUDA1:out" />
      <link_ctn id="Share:CUDA3:in" />
    </route>
    <route src="CUDA1" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA1-CUDA4" />
      <link_ctn id="Share:CUDA1:out" />
      <link_ctn id="Share:CUDA4:in" />
    </route>
    <route src="CUDA1" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA1-CUDA5" />
      <link_ctn id="Share:CUDA1:out" />
      <link_ctn id="Share:CUDA5:in" />
    </route>
    <route src="CUDA1" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA1-CUDA6" />
      <link_ctn id="Share:CUDA1:out" />
      <link_ctn id="Share:CUDA6:in" />
    </route>
    <route src="CUDA1" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA1-CUDA7" />
      <link_ctn id="Share:CUDA1:out" />
      <link_ctn id="Share:CUDA7:in" />
    </route>
    <route src="CUDA2" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA2-RAM" />
      <link_ctn id="Share:CUDA2" />
      <link_ctn id="Share" />
      <link_ctn id="Share:downloads" />
    </route>
    <route src="CUDA2" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA2-CUDA0" />
      <link_ctn id="Share:CUDA2:out" />
      <link_ctn id="Share:CUDA0:in" />
    </route>
    <route src="CUDA2" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA2-CUDA1" />
      <link_ctn id="Share:CUDA2:out" />
      <link_ctn id="Share:CUDA1:in" />
    </route>
    <route src="CUDA2" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA2-CUDA3" />
      <link_ctn id="Share:CUDA2:out" />
      <link_ctn id="Share:CUDA3:in" />
    </route>
    <route src="CUDA2" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA2-CUDA4" />
      <link_ctn id="Share:CUDA2:out" />
      <link_ctn id="Share:CUDA4:in" />
    </route>
    <route src="CUDA2" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA2-CUDA5" />
      <link_ctn id="Share:CUDA2:out" />
      <link_ctn id="Share:CUDA5:in" />
    </route>
    <route src="CUDA2" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA2-CUDA6" />
      <link_ctn id="Share:CUDA2:out" />
      <link_ctn id="Share:CUDA6:in" />
    </route>
    <route src="CUDA2" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA2-CUDA7" />
      <link_ctn id="Share:CUDA2:out" />
      <link_ctn id="Share:CUDA7:in" />
    </route>
    <route src="CUDA3" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA3-RAM" />
      <link_ctn id="Share:CUDA3" />
      <link_ctn id="Share" />
      <link_ctn id="Share:downloads" />
    </route>
    <route src="CUDA3" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA3-CUDA0" />
      <link_ctn id="Share:CUDA3:out" />
      <link_ctn id="Share:CUDA0:in" />
    </route>
    <route src="CUDA3" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA3-CUDA1" />
      <link_ctn id="Share:CUDA3:out" />
      <link_ctn id="Share:CUDA1:in" />
    </route>
    <route src="CUDA3" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA3-CUDA2" />
      <link_ctn id="Share:CUDA3:out" />
      <link_ctn id="Share:CUDA2:in" />
    </route>
    <route src="CUDA3" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA3-CUDA4" />
      <link_ctn id="Share:CUDA3:out" />
      <link_ctn id="Share:CUDA4:in" />
    </route>
    <route src="CUDA3" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA3-CUDA5" />
      <link_ctn id="Share:CUDA3:out" />
      <link_ctn id="Share:CUDA5:in" />
    </route>
    <route src="CUDA3" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA3-CUDA6" />
      <link_ctn id="Share:CUDA3:out" />
      <link_ctn id="Share:CUDA6:in" />
    </route>
    <route src="CUDA3" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA3-CUDA7" />
      <link_ctn id="Share:CUDA3:out" />
      <link_ctn id="Share:CUDA7:in" />
    </route>
    <route src="CUDA4" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA4-RAM" />
      <link_ctn id="Share:CUDA4" />
      <link_ctn id="Share" />
      <link_ctn id="Share:downloads" />
    </route>
    <route src="CUDA4" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA4-CUDA0" />
      <link_ctn id="Share:CUDA4:out" />
      <link_ctn id="Share:CUDA0:in" />
    </route>
    <route src="CUDA4" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA4-CUDA1" />
      <link_ctn id="Share:CUDA4:out" />
      <link_ctn id="Share:CUDA1:in" />
    </route>
    <route src="CUDA4" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA4-CUDA2" />
      <link_ctn id="Share:CUDA4:out" />
      <link_ctn id="Share:CUDA2:in" />
    </route>
    <route src="CUDA4" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA4-CUDA3" />
      <link_ctn id="Share:CUDA4:out" />
      <link_ctn id="Share:CUDA3:in" />
    </route>
    <route src="CUDA4" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA4-CUDA5" />
      <link_ctn id="Share:CUDA4:out" />
      <link_ctn id="Share:CUDA5:in" />
    </route>
    <route src="CUDA4" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA4-CUDA6" />
      <link_ctn id="Share:CUDA4:out" />
      <link_ctn id="Share:CUDA6:in" />
    </route>
    <route src="CUDA4" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA4-CUDA7" />
      <link_ctn id="Share:CUDA4:out" />
      <link_ctn id="Share:CUDA7:in" />
    </route>
    <route src="CUDA5" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA5-RAM" />
      <link_ctn id="Share:CUDA5" />
      <link_ctn id="Share" />
      <link_ctn id="Share:downloads" />
    </route>
    <route src="CUDA5" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA5-CUDA0" />
      <link_ctn id="Share:CUDA5:out" />
      <link_ctn id="Share:CUDA0:in" />
    </route>
    <route src="CUDA5" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA5-CUDA1" />
      <link_ctn id="Share:CUDA5:out" />
      <link_ctn id="Share:CUDA1:in" />
    </route>
    <route src="CUDA5" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA5-CUDA2" />
      <link_ctn id="Share:CUDA5:out" />
      <link_ctn id="Share:CUDA2:in" />
    </route>
    <route src="CUDA5" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA5-CUDA3" />
      <link_ctn id="Share:CUDA5:out" />
      <link_ctn id="Share:CUDA3:in" />
    </route>
    <route src="CUDA5" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA5-CUDA4" />
      <link_ctn id="Share:CUDA5:out" />
      <link_ctn id="Share:CUDA4:in" />
    </route>
    <route src="CUDA5" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA5-CUDA6" />
      <link_ctn id="Share:CUDA5:out" />
      <link_ctn id="Share:CUDA6:in" />
    </route>
    <route src="CUDA5" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA5-CUDA7" />
      <link_ctn id="Share:CUDA5:out" />
      <link_ctn id="Share:CUDA7:in" />
    </route>
    <route src="CUDA6" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA6-RAM" />
      <link_ctn id="Share:CUDA6" />
      <link_ctn id="Share" />
      <link_ctn id="Share:downloads" />
    </route>
    <route src="CUDA6" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA6-CUDA0" />
      <link_ctn id="Share:CUDA6:out" />
      <link_ctn id="Share:CUDA0:in" />
    </route>
    <route src="CUDA6" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA6-CUDA1" />
      <link_ctn id="Share:CUDA6:out" />
      <link_ctn id="Share:CUDA1:in" />
    </route>
    <route src="CUDA6" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA6-CUDA2" />
      <link_ctn id="Share:CUDA6:out" />
      <link_ctn id="Share:CUDA2:in" />
    </route>
    <route src="CUDA6" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA6-CUDA3" />
      <link_ctn id="Share:CUDA6:out" />
      <link_ctn id="Share:CUDA3:in" />
    </route>
    <route src="CUDA6" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA6-CUDA4" />
      <link_ctn id="Share:CUDA6:out" />
      <link_ctn id="Share:CUDA4:in" />
    </route>
    <route src="CUDA6" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA6-CUDA5" />
      <link_ctn id="Share:CUDA6:out" />
      <link_ctn id="Share:CUDA5:in" />
    </route>
    <route src="CUDA6" dst="CUDA7" symmetrical="NO">
      <link_ctn id="CUDA6-CUDA7" />
      <link_ctn id="Share:CUDA6:out" />
      <link_ctn id="Share:CUDA7:in" />
    </route>
    <route src="CUDA7" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA7-RAM" />
      <link_ctn id="Share:CUDA7" />
      <link_ctn id="Share" />
      <link_ctn id="Share:downloads" />
    </route>
    <route src="CUDA7" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA7-CUDA0" />
      <link_ctn id="Share:CUDA7:out" />
      <link_ctn id="Share:CUDA0:in" />
    </route>
    <route src="CUDA7" dst="CUDA1" symmetrical="NO">
      <link_ctn id="CUDA7-CUDA1" />
      <link_ctn id="Share:CUDA7:out" />
      <link_ctn id="Share:CUDA1:in" />
    </route>
    <route src="CUDA7" dst="CUDA2" symmetrical="NO">
      <link_ctn id="CUDA7-CUDA2" />
      <link_ctn id="Share:CUDA7:out" />
      <link_ctn id="Share:CUDA2:in" />
    </route>
    <route src="CUDA7" dst="CUDA3" symmetrical="NO">
      <link_ctn id="CUDA7-CUDA3" />
      <link_ctn id="Share:CUDA7:out" />
      <link_ctn id="Share:CUDA3:in" />
    </route>
    <route src="CUDA7" dst="CUDA4" symmetrical="NO">
      <link_ctn id="CUDA7-CUDA4" />
      <link_ctn id="Share:CUDA7:out" />
      <link_ctn id="Share:CUDA4:in" />
    </route>
    <route src="CUDA7" dst="CUDA5" symmetrical="NO">
      <link_ctn id="CUDA7-CUDA5" />
      <link_ctn id="Share:CUDA7:out" />
      <link_ctn id="Share:CUDA5:in" />
    </route>
    <route src="CUDA7" dst="CUDA6" symmetrical="NO">
      <link_ctn id="CUDA7-CUDA6" />
      <link_ctn id="Share:CUDA7:out" />
      <link_ctn id="Share:CUDA6:in" />
    </route>
  </zone>
</platform>
