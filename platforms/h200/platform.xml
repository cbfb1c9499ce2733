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
  <zone id="h200" routing="Full">
    <prop id="nodetwin.format" value="1" />
    <prop id="nodetwin.description" value="1 x NVIDIA H200, 16 x Intel(R) Xeon(R) Processor core" />
    <host id="MAIN" speed="2Gf" />
    <host id="RAM" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
      <prop id="memsize" value="135128395776" />
    </host>
    <host id="CUDA0" speed="2Gf">
      <prop id="model" value="NVIDIA H200" />
      <prop id="memsize" value="150109880320" />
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
    <link id="RAM-CUDA0" bandwidth="48.846GBps" latency="7.3012us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.049" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.7251" />
      <prop id="nodetwin.queue" value="CUDA0:upload" />
      <prop id="nodetwin.overlap" value="0.917" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.085 256:1.106 1024:1.11 2048:1.146 4096:1.166 6144:1.2 8192:1.232 12288:1.296 16384:1.407 24576:1.53 32768:1.279 49152:1.283 65536:1.271 98304:1.259 131072:1.264 196608:1.22 262144:1.201 393216:1.166 524288:1.141 786432:1.108 1048576:1.069 1572864:1.066 2097152:1.059 3145728:1.028 4194304:1.008 6291456:1.004 8388608:1.016 16777216:1.009 33554432:1 67108864:0.9967 134217728:0.9908" />
      <prop id="nodetwin.curve.pageable" value="1:1.024 64:1.101 256:1.129 1024:1.148 2048:1.173 4096:1.217 6144:1.285 8192:1.326 12288:1.433 16384:1.592 24576:1.79 32768:2.024 49152:2.538 65536:2.946 69632:2.655 98304:3.066 131072:3.406 139264:3.465 196608:3.978 262144:4.607 278528:4.708 393216:5.149 524288:5.66 557056:5.789 786432:6.266 1048576:7.084 1114112:6.634 1572864:6.974 2097152:7.268 2228224:7.103 3145728:7.37 4194304:7.403 6291456:7.577 8388608:7.544 16777216:7.606 33554432:7.743 67108864:7.715 134217728:7.697" />
      <prop id="nodetwin.curve.write-combined" value="1:1.013 64:1.088 256:1.103 1024:1.114 2048:1.138 4096:1.175 6144:1.195 8192:1.228 12288:1.288 16384:1.398 24576:1.523 32768:1.28 49152:1.266 65536:1.27 98304:1.257 131072:1.253 196608:1.213 262144:1.196 393216:1.149 524288:1.132 786432:1.101 1048576:1.083 1572864:1.051 2097152:1.045 3145728:1.034 4194304:1.024 6291456:1.018 8388608:1.016 16777216:1.008 33554432:1.004" />
    </link>
    <link id="CUDA0-RAM" bandwidth="51.017GBps" latency="8.2732us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.034" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.8945" />
      <prop id="nodetwin.queue" value="CUDA0:download" />
      <prop id="nodetwin.overlap" value="0.827" />
      <prop id="nodetwin.handover" value="0.625" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.004 256:1.001 1024:0.9978 2048:0.9921 4096:0.9971 6144:1.007 8192:1.002 12288:0.9985 16384:0.9959 24576:0.9927 32768:0.986 49152:0.988 65536:0.9906 98304:0.9852 131072:0.98 196608:0.9805 262144:0.9704 393216:0.9692 524288:0.9631 786432:0.9678 1048576:0.9733 1572864:0.9878 2097152:0.9934 3145728:0.991 4194304:0.9952 6291456:0.9976 8388608:1 16777216:0.9983 33554432:1 67108864:0.9983 134217728:0.9992" />
      <prop id="nodetwin.curve.pageable" value="1:1.34 64:1.348 256:1.353 1024:1.353 2048:1.361 4096:1.395 6144:1.401 8192:1.441 12288:1.476 16384:1.521 24576:1.675 32768:1.791 49152:1.994 65536:2.148 69632:2.2 98304:2.44 131072:2.689 139264:2.752 196608:3.158 262144:3.592 278528:3.598 393216:3.38 524288:3.721 557056:3.987 786432:4.427 1048576:4.375 1114112:5.468 1572864:5.625 2097152:5.078 2228224:5.541 3145728:5.06 4194304:4.946 6291456:4.911 8388608:5.03 16777216:4.933 33554432:4.99 67108864:4.715 134217728:4.759" />
      <prop id="nodetwin.curve.write-combined" value="1:0.9934 64:0.9881 256:0.9945 1024:0.9992 2048:0.9962 4096:1.002 6144:1.003 8192:1.001 12288:0.9933 16384:0.9836 24576:0.9915 32768:0.9874 49152:0.9829 65536:0.9917 98304:0.9871 131072:0.9833 196608:0.977 262144:0.9735 393216:0.9672 524288:0.9657 786432:0.9693 1048576:0.9744 1572864:0.9857 2097152:0.988 3145728:0.9926 4194304:1 6291456:1.001 8388608:0.9971 16777216:0.9972 33554432:1.002" />
    </link>
    <link id="CUDA0-CUDA0" bandwidth="1968.5GBps" latency="11.839us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.06" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA0" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.003 256:0.9914 1024:1.007 2048:0.9948 4096:0.9981 6144:1.017 8192:1.005 12288:1.003 16384:1.027 24576:1.02 32768:1.019 49152:1.008 65536:1.022 98304:1.012 131072:1.01 196608:1.015 262144:1.015 393216:1.021 524288:1.021 786432:1.026 1048576:0.9865 1572864:0.9842 2097152:0.9694 3145728:0.9626 4194304:0.9547 6291456:0.9181 8388608:0.8969 16777216:0.8325 33554432:1 67108864:0.9725 134217728:0.959" />
    </link>
    <link id="Share" bandwidth="81.061GBps" latency="0us">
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
