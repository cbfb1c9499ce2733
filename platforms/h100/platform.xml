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
      <prop id="memsize" value="135128387584" />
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
    <link id="RAM-CUDA0" bandwidth="41.162GBps" latency="6.6641us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.035" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.5587" />
      <prop id="nodetwin.queue" value="CUDA0:upload" />
      <prop id="nodetwin.overlap" value="0.946" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.092 256:1.116 1024:1.142 2048:1.17 4096:1.214 6144:1.247 8192:1.269 12288:1.348 16384:1.474 24576:1.618 32768:1.306 49152:1.313 65536:1.315 98304:1.266 131072:1.254 196608:1.209 262144:1.192 393216:1.156 524288:1.13 786432:1.107 1048576:1.069 1572864:1.073 2097152:1.055 3145728:1.025 4194304:1.02 6291456:1.02 8388608:0.9952 16777216:1.001 33554432:1 67108864:1.001 134217728:0.9909" />
      <prop id="nodetwin.curve.pageable" value="1:1.021 64:1.12 256:1.152 1024:1.177 2048:1.231 4096:1.255 6144:1.363 8192:1.393 12288:1.553 16384:1.726 24576:2.031 32768:2.274 49152:2.789 65536:3.221 69632:2.961 98304:3.423 131072:3.822 139264:3.794 196608:4.488 262144:4.982 278528:4.867 393216:5.522 524288:6.1 557056:6.147 786432:6.603 1048576:6.957 1114112:6.677 1572864:6.947 2097152:7.368 2228224:7.028 3145728:7.73 4194304:7.422 6291456:7.656 8388608:7.455 16777216:7.466 33554432:7.451 67108864:7.338 134217728:7.463" />
      <prop id="nodetwin.curve.write-combined" value="1:1.001 64:1.089 256:1.111 1024:1.148 2048:1.174 4096:1.211 6144:1.245 8192:1.274 12288:1.337 16384:1.469 24576:1.602 32768:1.301 49152:1.292 65536:1.282 98304:1.254 131072:1.228 196608:1.214 262144:1.206 393216:1.156 524288:1.119 786432:1.104 1048576:1.08 1572864:1.061 2097152:1.044 3145728:1.023 4194304:1.024 6291456:1.014 8388608:1.019 16777216:1.009 33554432:1.001" />
    </link>
    <link id="CUDA0-RAM" bandwidth="45.735GBps" latency="7.4553us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.043" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.6938" />
      <prop id="nodetwin.queue" value="CUDA0:download" />
      <prop id="nodetwin.overlap" value="0.814" />
      <prop id="nodetwin.handover" value="0.814" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:0.9955 256:0.9984 1024:0.9957 2048:1.001 4096:1.003 6144:1.002 8192:1.008 12288:0.9927 16384:0.985 24576:0.9839 32768:0.9688 49152:0.9766 65536:0.9745 98304:0.972 131072:0.9608 196608:0.9432 262144:0.9355 393216:0.932 524288:0.9404 786432:0.9308 1048576:0.9349 1572864:0.9476 2097152:0.96 3145728:0.9501 4194304:0.9445 6291456:0.9566 8388608:0.9554 16777216:0.966 33554432:1 67108864:0.9816 134217728:0.9875" />
      <prop id="nodetwin.curve.pageable" value="1:1.314 64:1.322 256:1.322 1024:1.342 2048:1.35 4096:1.383 6144:1.417 8192:1.459 12288:1.512 16384:1.603 24576:1.797 32768:1.965 49152:2.266 65536:2.527 69632:2.587 98304:2.975 131072:2.867 139264:2.906 196608:3.389 262144:3.725 278528:3.734 393216:3.822 524288:4.292 557056:4.391 786432:4.52 1048576:4.792 1114112:5.746 1572864:5.659 2097152:5.358 2228224:5.455 3145728:5.227 4194304:5.144 6291456:4.969 8388608:5.024 16777216:4.863 33554432:4.813 67108864:4.791 134217728:4.789" />
      <prop id="nodetwin.curve.write-combined" value="1:0.9962 64:0.9918 256:0.9933 1024:1 2048:0.9972 4096:0.9971 6144:1.003 8192:1.007 12288:0.9954 16384:0.9827 24576:0.9868 32768:0.9764 49152:0.9745 65536:0.9767 98304:0.968 131072:0.9583 196608:0.9445 262144:0.9349 393216:0.937 524288:0.9374 786432:0.9393 1048576:0.9473 1572864:0.9536 2097152:0.9602 3145728:0.9481 4194304:0.9428 6291456:0.9515 8388608:0.9412 16777216:0.9659 33554432:0.9934" />
    </link>
    <link id="CUDA0-CUDA0" bandwidth="1424GBps" latency="10.731us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.028" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA0" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.009 256:1.005 1024:1.011 2048:1.012 4096:1.009 6144:1.012 8192:1.014 12288:1.007 16384:1.012 24576:1.015 32768:1.01 49152:1.005 65536:1.013 98304:1.021 131072:1.015 196608:0.9998 262144:1.008 393216:1.001 524288:1.003 786432:1.005 1048576:0.9767 1572864:0.951 2097152:0.9408 3145728:0.9103 4194304:0.8855 6291456:0.8496 8388608:0.811 16777216:0.7753 33554432:1 67108864:0.9732 134217728:0.9617" />
    </link>
    <link id="Share" bandwidth="54.734GBps" latency="0us">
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
