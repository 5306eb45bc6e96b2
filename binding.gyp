{
  "variables": {"werror%": 0},
  "targets": [
    {
      "target_name": "pmix",
      "sources": ["<!@(find native -name '*.cc')"],
      "defines": [
        "NAPI_VERSION=8",
        "NAPI_CPP_EXCEPTIONS",
        "NODE_ADDON_API_CPP_EXCEPTIONS_ALL",
        "NODE_ADDON_API_DISABLE_DEPRECATED",
        "NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS",
      ],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "cflags!": ["-O3"],
      "cflags_cc!": ["-fno-exceptions"],
      "cflags_cc": [
        "-O2",
        "-std=gnu++17",
        "-fexceptions",
        "-fvisibility=hidden",
        "-Wall",
        "-Wextra",
        "-isystem '<!(node scripts/pmix-headers.js)'",
      ],
      # The addon's threads and libpmix's callbacks outlive a worker that loaded it.
      "ldflags": ["-Wl,-z,nodelete", "<!(node scripts/pmix-headers.js --ldflags)"],
      "libraries": ["-ldl"],
      "conditions": [["werror==1", {"cflags_cc": ["-Werror"]}]],
    }
  ],
}
