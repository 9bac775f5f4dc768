# CMake loads this for enable_language(HIP), and links each HIP target to the target named here.
include("${CMAKE_CURRENT_LIST_DIR}/../hip/hip-config.cmake")
if(NOT TARGET hip-lang::device)
  add_library(hip-lang::device INTERFACE IMPORTED GLOBAL)
  get_target_property(_library hip::amdhip64 IMPORTED_LOCATION)
  set_target_properties(hip-lang::device PROPERTIES INTERFACE_LINK_LIBRARIES "${_library}")
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
