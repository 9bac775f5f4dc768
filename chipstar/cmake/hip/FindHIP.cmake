# The older way to find HIP, as a module. Its commands are built on CMake's HIP language.
include("${CMAKE_CURRENT_LIST_DIR}/hip-config.cmake")
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(HIP REQUIRED_VARS HIP_ROOT_DIR VERSION_VAR HIP_VERSION)
enable_language(HIP)

function(_hip_add_target command name)
  cmake_parse_arguments(given "" "" "HIPCC_OPTIONS;CLANG_OPTIONS;HCC_OPTIONS;NVCC_OPTIONS" ${ARGN})
  foreach(word IN LISTS given_UNPARSED_ARGUMENTS)
    get_source_file_property(marked "${word}" HIP_SOURCE_PROPERTY_FORMAT)
    if(marked OR word MATCHES "\\.cu$")
      set_source_files_properties("${word}" PROPERTIES LANGUAGE HIP)
    endif()
  endforeach()
  cmake_language(CALL ${command} ${name} ${given_UNPARSED_ARGUMENTS})
  string(JOIN " " flags
    ${HIP_HIPCC_FLAGS} ${HIP_CLANG_FLAGS} ${given_HIPCC_OPTIONS} ${given_CLANG_OPTIONS})
  target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:HIP>:SHELL:${flags}>")
  target_include_directories(${name} SYSTEM PRIVATE "${HIP_INCLUDE_DIR}")
endfunction()

function(hip_add_executable name)
  _hip_add_target(add_executable ${name} ${ARGN})
endfunction()

function(hip_add_library name)
  _hip_add_target(add_library ${name} ${ARGN})
endfunction()
