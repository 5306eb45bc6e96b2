# Builds the same addons as binding.gyp, through cmake-js: for development, sanitizers and site prefixes.
cmake_minimum_required(VERSION 3.18)
project(pmix LANGUAGES CXX)

option(PMIX_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PMIX_WERROR "Treat compiler warnings as errors" OFF)
set(PMIX_PREFIX "" CACHE PATH "The folder that holds include/pmix.h; searched for when empty")

function(ask_node variable)
  execute_process(
    COMMAND node ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    OUTPUT_VARIABLE answer
    OUTPUT_STRIP_TRAILING_WHITESPACE
    RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "Could not find ${variable}")
  endif()
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

if(PMIX_PREFIX)
  set(ENV{PMIX_PREFIX} "${PMIX_PREFIX}")
endif()
ask_node(PMIX_HEADERS scripts/pmix-headers.js)
ask_node(PMIX_LDFLAGS scripts/pmix-headers.js --ldflags)
ask_node(ADDON_API_HEADERS -p "path.resolve(require('node-addon-api').include_dir)")
ask_node(UCX_HEADERS scripts/ucx-headers.js)
ask_node(NODE_HEADERS -p "path.resolve(process.execPath, '../../include/node')")

function(add_addon name suffix)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ${suffix} CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${name} SYSTEM PRIVATE ${CMAKE_JS_INC} ${ADDON_API_HEADERS})
  target_compile_definitions(${name} PRIVATE
    NAPI_VERSION=8
    NAPI_CPP_EXCEPTIONS
    NODE_ADDON_API_CPP_EXCEPTIONS_ALL
    NODE_ADDON_API_DISABLE_DEPRECATED
    NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
  target_compile_options(${name} PRIVATE -Wall -Wextra)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS} pthread)
  # The addons' threads and callbacks outlive a worker that loaded them.
  target_link_options(${name} PRIVATE -Wl,-z,nodelete)
  if(PMIX_WERROR)
    target_compile_options(${name} PRIVATE -Werror)
  endif()
  if(PMIX_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=undefined)
    target_compile_options(${name} PRIVATE ${sanitizers} -O1 -g -fno-omit-frame-pointer -Wno-maybe-uninitialized)
    target_link_options(${name} PRIVATE ${sanitizers})
  endif()
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS native/*.cc)
file(GLOB ucx_sources CONFIGURE_DEPENDS native/ucx/*.cc)
list(REMOVE_ITEM sources ${ucx_sources})

add_addon(pmix .node ${sources})
target_include_directories(pmix SYSTEM PRIVATE ${PMIX_HEADERS})
target_link_options(pmix PRIVATE ${PMIX_LDFLAGS})
# Reading these takes most of each file's time.
target_precompile_headers(pmix PRIVATE <napi.h> <functional> <map> <mutex> <thread>)

# cmake-js brings only the headers of Node-API, and this addon needs libuv's too.
if(UCX_HEADERS AND EXISTS ${NODE_HEADERS}/uv.h)
  add_addon(ucx .so ${ucx_sources})
  target_include_directories(ucx SYSTEM PRIVATE ${NODE_HEADERS} ${UCX_HEADERS})
endif()
