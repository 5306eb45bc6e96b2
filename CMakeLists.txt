# Builds the same addon as binding.gyp, through cmake-js: for development, sanitizers and site prefixes.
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

file(GLOB_RECURSE sources CONFIGURE_DEPENDS native/*.cc)
add_library(pmix MODULE ${sources})
set_target_properties(pmix PROPERTIES PREFIX "" SUFFIX ".node" CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
target_include_directories(pmix SYSTEM PRIVATE ${CMAKE_JS_INC} ${ADDON_API_HEADERS} ${PMIX_HEADERS})
target_compile_definitions(pmix PRIVATE
  NAPI_VERSION=8
  NAPI_CPP_EXCEPTIONS
  NODE_ADDON_API_CPP_EXCEPTIONS_ALL
  NODE_ADDON_API_DISABLE_DEPRECATED
  NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_compile_options(pmix PRIVATE -Wall -Wextra)
target_link_libraries(pmix PRIVATE ${CMAKE_DL_LIBS} pthread)
# The addon's threads and libpmix's callbacks outlive a worker that loaded it.
target_link_options(pmix PRIVATE -Wl,-z,nodelete ${PMIX_LDFLAGS})

if(PMIX_WERROR)
  target_compile_options(pmix PRIVATE -Werror)
endif()
if(PMIX_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=undefined)
  target_compile_options(pmix PRIVATE ${sanitizers} -O1 -g -fno-omit-frame-pointer -Wno-maybe-uninitialized)
  target_link_options(pmix PRIVATE ${sanitizers})
endif()
