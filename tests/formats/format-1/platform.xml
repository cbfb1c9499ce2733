<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <config>
    <prop id="network/model" value="CM02" />
    <prop id="network/crosstraffic" value="0" />
    <prop id="network/TCP-gamma" value="1e300" />
    <prop id="surf/precision" value="1e-12" />
  </config>
  <zone id="format-1" routing="Full">
    <prop id="nodetwin.format" value="1" />
    <prop id="nodetwin.description" value="Made-up round figures. Every release must open this folder: never edit it." />
    <host id="MAIN" speed="2Gf" />
    <host id="RAM" speed="2Gf" />
    <host id="CPU0" speed="2Gf" />
    <host id="CPU1" speed="2Gf" />
    <host id="CUDA0" speed="2Gf">
      <prop id="model" value="Toy" />
      <prop id="memsize" value="1000000000" />
      <prop id="nodetwin.near" value="RAM" />
    </host>
    <host id="OpenCL0" speed="2Gf">
      <prop id="nodetwin.same-as" value="CUDA0" />
    </host>
    <link id="RAM-CUDA0" bandwidth="1GBps" latency="10us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.spread" value="0.04" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.5" />
      <prop id="nodetwin.queue" value="up" />
      <prop id="nodetwin.overlap" value="0.6" />
      <prop id="nodetwin.curve.pinned" value="0:2 1000000:1" />
      <prop id="nodetwin.curve.pageable" value="1000000:4" />
    </link>
    <link id="CUDA0-RAM" bandwidth="2GBps" latency="20us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.8" />
      <prop id="nodetwin.queue" value="down" />
    </link>
    <link id="RAM-OpenCL0" bandwidth="0.9GBps" latency="30us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.latency-origin" value="estimated" />
      <prop id="nodetwin.blocks" value="up" />
    </link>
    <link id="OpenCL0-RAM" bandwidth="1.5GBps" latency="40us">
      <prop id="nodetwin.origin" value="estimated" />
    </link>
    <link id="CUDA0-OpenCL0" bandwidth="0.6207GBps" latency="50us">
      <prop id="nodetwin.origin" value="estimated" />
      <prop id="nodetwin.via" value="RAM" />
    </link>
    <link id="Share" bandwidth="2.5GBps" latency="0us">
      <prop id="nodetwin.origin" value="estimated" />
    </link>
    <route src="RAM" dst="CUDA0" symmetrical="NO"><link_ctn id="RAM-CUDA0" /><link_ctn id="Share" /></route>
    <route src="CUDA0" dst="RAM" symmetrical="NO"><link_ctn id="CUDA0-RAM" /><link_ctn id="Share" /></route>
    <route src="RAM" dst="OpenCL0" symmetrical="NO"><link_ctn id="RAM-OpenCL0" /><link_ctn id="Share" /></route>
    <route src="OpenCL0" dst="RAM" symmetrical="NO"><link_ctn id="OpenCL0-RAM" /><link_ctn id="Share" /></route>
    <route src="CUDA0" dst="OpenCL0" symmetrical="NO"><link_ctn id="CUDA0-OpenCL0" /></route>
  </zone>
</platform>
