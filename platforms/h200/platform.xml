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
    <link id="RAM-CUDA0" bandwidth="44.678GBps" latency="6.7784us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.06" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.8137" />
      <prop id="nodetwin.queue" value="CUDA0:upload" />
      <prop id="nodetwin.overlap" value="1" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.053 256:1.107 1024:1.15 2048:1.174 4096:1.24 6144:1.251 8192:1.29 12288:1.346 16384:1.428 24576:1.601 32768:1.332 49152:1.302 65536:1.273 98304:1.246 131072:1.253 196608:1.22 262144:1.186 393216:1.154 524288:1.128 786432:1.079 1048576:1.104 1572864:1.047 2097152:1.05 3145728:1.023 4194304:1.015 6291456:1.001 8388608:0.9971 16777216:0.9964 33554432:1 67108864:0.991 134217728:0.9925" />
      <prop id="nodetwin.curve.pageable" value="1:1.005 64:1.077 256:1.157 1024:1.197 2048:1.22 4096:1.302 6144:1.423 8192:1.474 12288:1.65 16384:1.871 24576:2.196 32768:2.448 49152:3.222 65536:3.757 69632:3.513 98304:3.887 131072:4.447 139264:5.084 196608:5.345 262144:6.804 278528:6.562 393216:7.202 524288:8.452 557056:7.929 786432:9.132 1048576:9.8 1114112:9.249 1572864:10.08 2097152:10.23 2228224:10.14 3145728:10.19 4194304:10.03 6291456:10.9 8388608:11.19 16777216:10.54 33554432:11.05 67108864:10.83 134217728:10.74" />
      <prop id="nodetwin.curve.write-combined" value="1:0.9685 64:1.06 256:1.081 1024:1.13 2048:1.181 4096:1.179 6144:1.254 8192:1.277 12288:1.335 16384:1.447 24576:1.588 32768:1.307 49152:1.304 65536:1.292 98304:1.263 131072:1.216 196608:1.208 262144:1.162 393216:1.132 524288:1.13 786432:1.081 1048576:1.058 1572864:1.04 2097152:1.031 3145728:1.014 4194304:1.062 6291456:0.9918 8388608:1.022 16777216:0.9981 33554432:0.9874" />
    </link>
    <link id="CUDA0-RAM" bandwidth="54.79GBps" latency="7.48us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.0097" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.947" />
      <prop id="nodetwin.queue" value="CUDA0:download" />
      <prop id="nodetwin.overlap" value="0.755" />
      <prop id="nodetwin.handover" value="0.755" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:0.9868 256:0.9874 1024:0.9923 2048:1.021 4096:0.9811 6144:1.003 8192:0.997 12288:0.9916 16384:1.001 24576:0.9855 32768:0.9584 49152:0.9749 65536:0.9897 98304:0.9952 131072:0.9795 196608:1.016 262144:1.005 393216:1.004 524288:0.9992 786432:0.9993 1048576:0.9933 1572864:1.008 2097152:1.006 3145728:0.9931 4194304:1.001 6291456:1.001 8388608:1.001 16777216:0.9992 33554432:1 67108864:0.9978 134217728:1.002" />
      <prop id="nodetwin.curve.pageable" value="1:1.346 64:1.361 256:1.322 1024:1.343 2048:1.353 4096:1.416 6144:1.367 8192:1.415 12288:1.406 16384:1.459 24576:1.601 32768:1.752 49152:1.921 65536:2.075 69632:2.061 98304:2.374 131072:2.532 139264:2.576 196608:2.951 262144:3.294 278528:3.402 393216:3.475 524288:3.621 557056:3.841 786432:4.017 1048576:4.205 1114112:5.101 1572864:5.004 2097152:4.699 2228224:4.976 3145728:4.663 4194304:4.542 6291456:4.503 8388608:4.401 16777216:4.43 33554432:4.411 67108864:4.293 134217728:4.323" />
      <prop id="nodetwin.curve.write-combined" value="1:0.9684 64:0.985 256:0.97 1024:1.003 2048:0.9639 4096:1.011 6144:0.996 8192:0.9904 12288:0.9856 16384:0.9721 24576:0.9776 32768:0.983 49152:1.004 65536:0.9866 98304:1.021 131072:1.022 196608:1.003 262144:1.012 393216:0.9901 524288:0.9956 786432:0.9898 1048576:0.9947 1572864:1.01 2097152:1.006 3145728:1.004 4194304:1.001 6291456:0.9967 8388608:0.9987 16777216:0.9994 33554432:0.9984" />
    </link>
    <link id="CUDA0-CUDA0" bandwidth="1959.8GBps" latency="11.103us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.047" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA0" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.003 256:1.003 1024:1 2048:1.015 4096:0.9955 6144:1 8192:0.9856 12288:1.019 16384:0.9899 24576:1.041 32768:1.021 49152:0.98 65536:1.01 98304:0.9898 131072:1.019 196608:1.005 262144:1.016 393216:0.9903 524288:1.019 786432:1.001 1048576:0.9728 1572864:0.9637 2097152:0.9403 3145728:0.9763 4194304:0.9387 6291456:0.9091 8388608:0.8782 16777216:0.8304 33554432:1 67108864:0.9723 134217728:0.9507" />
    </link>
    <link id="Share" bandwidth="88.249GBps" latency="0us">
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
