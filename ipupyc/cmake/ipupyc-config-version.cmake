# A release serves a request for itself, or for an earlier one with the same major number.
include("${CMAKE_CURRENT_LIST_DIR}/ipupyc-program.cmake")
if(IPUPYC_EXECUTABLE)
  execute_process(COMMAND "${IPUPYC_EXECUTABLE}" --version OUTPUT_VARIABLE banner)
  string(REGEX MATCH "([0-9]+)(\\.[0-9]+)*" PACKAGE_VERSION "${banner}")
  if(CMAKE_MATCH_1 EQUAL PACKAGE_FIND_VERSION_MAJOR
     AND PACKAGE_VERSION VERSION_GREATER_EQUAL PACKAGE_FIND_VERSION)
    set(PACKAGE_VERSION_COMPATIBLE TRUE)
  endif()
  if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
    set(PACKAGE_VERSION_EXACT TRUE)
  endif()
endif()
