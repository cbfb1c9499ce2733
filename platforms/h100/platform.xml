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
  <zone id="h100" routing="Full">
    <prop id="nodetwin.format" value="1" />
    <prop id="nodetwin.description" value="1 x NVIDIA H100 80GB HBM3, 16 x Intel(R) Xeon(R) Processor core" />
    <host id="MAIN" speed="2Gf" />
    <host id="RAM" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
      <prop id="memsize" value="135128399872" />
    </host>
    <host id="CUDA0" speed="2Gf">
      <prop id="model" value="NVIDIA H100 80GB HBM3" />
      <prop id="memsize" value="85017493504" />
    </host>
    <host id="CPU0" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU1" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU2" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU3" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU4" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU5" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU6" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU7" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU8" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU9" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU10" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU11" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU12" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU13" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU14" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU15" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <!-- Edit bandwidth and latency freely: the props are relative to them. -->
    <link id="RAM-CUDA0" bandwidth="52.98GBps" latency="6.325us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.026" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.961" />
      <prop id="nodetwin.queue" value="CUDA0:upload" />
      <prop id="nodetwin.overlap" value="0.909" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.088 256:1.116 1024:1.135 2048:1.153 4096:1.193 6144:1.237 8192:1.242 12288:1.301 16384:1.425 24576:1.558 32768:1.319 49152:1.314 65536:1.308 98304:1.293 131072:1.272 196608:1.24 262144:1.211 393216:1.169 524288:1.142 786432:1.107 1048576:1.083 1572864:1.068 2097152:1.054 3145728:1.037 4194304:1.026 6291456:1.015 8388608:1.013 16777216:1.01 33554432:1 67108864:0.9996" />
      <prop id="nodetwin.curve.pageable" value="1:1.014 64:1.116 256:1.14 1024:1.163 2048:1.19 4096:1.24 6144:1.319 8192:1.365 12288:1.477 16384:1.644 24576:1.856 32768:2.127 49152:2.604 65536:2.985 98304:3.087 131072:3.423 196608:4.04 262144:4.407 393216:5.001 524288:5.428 786432:6.08 1048576:6.483 1572864:6.631 2097152:6.867 3145728:6.924 4194304:7.235 6291456:7.255 8388608:7.193 16777216:7.204 33554432:7.259 67108864:7.174" />
      <prop id="nodetwin.curve.write-combined" value="1:0.9976 64:1.1 256:1.129 1024:1.142 2048:1.16 4096:1.191 6144:1.224 8192:1.253 12288:1.307 16384:1.422 24576:1.552 32768:1.31 49152:1.306 65536:1.296 98304:1.273 131072:1.269 196608:1.231 262144:1.209 393216:1.164 524288:1.139 786432:1.111 1048576:1.089 1572864:1.068 2097152:1.048 3145728:1.037 4194304:1.024 6291456:1.019 8388608:1.016 16777216:1.003 33554432:1" />
    </link>
    <link id="CUDA0-RAM" bandwidth="54.289GBps" latency="7.162us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.02" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.9304" />
      <prop id="nodetwin.queue" value="CUDA0:download" />
      <prop id="nodetwin.overlap" value="0.767" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:0.9986 256:1.005 1024:1.001 2048:1.003 4096:1.006 6144:1.014 8192:1.017 12288:1.008 16384:0.9994 24576:1.004 32768:0.9917 49152:1.007 65536:1.008 98304:1.013 131072:1.012 196608:1.011 262144:1.003 393216:0.9987 524288:0.9983 786432:0.9928 1048576:0.9937 1572864:0.9948 2097152:0.9945 3145728:0.9951 4194304:0.9966 6291456:0.9977 8388608:0.9999 16777216:0.9996 33554432:1 67108864:0.9998" />
      <prop id="nodetwin.curve.pageable" value="1:1.296 64:1.305 256:1.311 1024:1.314 2048:1.322 4096:1.354 6144:1.385 8192:1.411 12288:1.442 16384:1.48 24576:1.635 32768:1.756 49152:1.973 65536:2.177 98304:2.48 131072:2.578 196608:3.001 262144:3.337 393216:3.566 524288:3.608 786432:4.032 1048576:4.204 1572864:5.06 2097152:4.746 3145728:4.645 4194304:4.668 6291456:4.541 8388608:4.474 16777216:4.372 33554432:4.287 67108864:4.225" />
      <prop id="nodetwin.curve.write-combined" value="1:1.002 64:1.001 256:1.009 1024:1.005 2048:1.012 4096:1.013 6144:1.011 8192:1.013 12288:1.004 16384:0.9933 24576:0.9991 32768:0.9908 49152:1.009 65536:1.015 98304:1.018 131072:1.012 196608:1.011 262144:1.004 393216:1.002 524288:0.9991 786432:0.9926 1048576:0.9933 1572864:0.9956 2097152:0.9928 3145728:0.9963 4194304:0.9946 6291456:0.9976 8388608:0.9971 16777216:1 33554432:0.9994" />
    </link>
    <link id="CUDA0-CUDA0" bandwidth="1425.1GBps" latency="10.471us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.034" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA0" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:0.9998 256:0.9986 1024:0.9988 2048:0.9915 4096:1.01 6144:1.003 8192:1.002 12288:0.996 16384:1.013 24576:1.005 32768:1.003 49152:0.996 65536:1.005 98304:0.9991 131072:1.003 196608:0.9999 262144:0.9982 393216:0.9976 524288:1.001 786432:0.9938 1048576:0.958 1572864:0.9354 2097152:0.919 3145728:0.8926 4194304:0.8616 6291456:0.841 8388608:0.8096 16777216:0.7883 33554432:1 67108864:0.9787" />
    </link>
    <link id="Share" bandwidth="101.43GBps" latency="0us">
      <prop id="nodetwin.origin" value="measured" />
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
  </zone>
</platform>
