// Times an upload alone, then against a download.  Usage: predict PLATFORM
#include <simplatform/simplatform.hpp>

#include <cstdio>

int main(int argc, char** argv) {
  try {
    const nodetwin::Machine machine(argc > 1 ? argv[1] : "h100");
    const std::string& device = machine.nodes().back();
    const nodetwin::TransferRequest upload{"RAM", device, 32 << 20};
    const nodetwin::TransferRequest download{device, "RAM", 32 << 20};
    std::printf("alone %.9f\n", machine.predict(upload));
    std::printf("two-way %.9f\n", machine.simulate({upload, download}).front().end_s);
  } catch (const nodetwin::Error& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return static_cast<int>(failure.code());
  }
}
