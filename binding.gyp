{
  "variables": {"werror%": 0, "ucx_headers": "<!(node scripts/ucx-headers.js)"},
  "target_defaults": {
    "defines": [
      "NAPI_VERSION=8",
      "NAPI_CPP_EXCEPTIONS",
      "NODE_ADDON_API_CPP_EXCEPTIONS_ALL",
      "NODE_ADDON_API_DISABLE_DEPRECATED",
      "NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS",
    ],
    "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
    "cflags_cc": ["-O2", "-std=gnu++17", "-fexceptions", "-fvisibility=hidden", "-Wall", "-Wextra"],
    "cflags!": ["-O3"],
    "cflags_cc!": ["-fno-exceptions"],
    # The addons' threads and callbacks outlive a worker that loaded them.
    "ldflags": ["-Wl,-z,nodelete"],
    "libraries": ["-ldl"],
    "conditions": [["werror==1", {"cflags_cc": ["-Werror"]}]],
  },
  "targets": [
    {
      "target_name": "pmix",
      "sources": ["<!@(find native -name '*.cc' -not -path 'native/ucx/*')"],
      "cflags_cc": ["-isystem '<!(node scripts/pmix-headers.js)'"],
      "ldflags": ["<!(node scripts/pmix-headers.js --ldflags)"],
    }
  ],
  "conditions": [
    ["ucx_headers!=''", {
      "targets": [
        {
          "target_name": "ucx",
          # So it is ucx.so: node-gyp-build could take any .node file for the main addon.
          "type": "shared_library",
          "sources": ["<!@(find native/ucx -name '*.cc')"],
          "cflags_cc": ["-idirafter '<(ucx_headers)'"],
        }
      ],
    }]
  ],
}
