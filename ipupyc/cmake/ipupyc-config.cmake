# The CMake package of ipupyc. docs/build-systems.md is its manual.
#
#   ipupyc_add_codelets(NAME SOURCE... [INCLUDE_DIRECTORIES DIR...] [DEFINITIONS NAME[=VALUE]...]
#                       [OPTIONS FLAG...])
#   ipupyc_target_sources(TARGET SOURCE...)

include("${CMAKE_CURRENT_LIST_DIR}/ipupyc-program.cmake")
if(CMAKE_VERSION VERSION_LESS 3.20)
  set(ipupyc_NOT_FOUND_MESSAGE "ipupyc needs CMake 3.20 or later, for its depfiles")
  set(ipupyc_FOUND FALSE)
  return()
elseif(NOT IPUPYC_EXECUTABLE)
  set(ipupyc_NOT_FOUND_MESSAGE "the ipupyc program is not on the PATH: set IPUPYC_EXECUTABLE")
  set(ipupyc_FOUND FALSE)
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# Adds the target NAME to the default build. It makes NAME.gp in the current binary folder, and
# its property IPUPYC_CODELETS is that file's path.
function(ipupyc_add_codelets name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS")
  _ipupyc_absolute(sources ${given_UNPARSED_ARGUMENTS} ${given_SOURCES})
  if(NOT sources)
    message(FATAL_ERROR "ipupyc_add_codelets(${name}) needs at least one source")
  endif()
  _ipupyc_absolute(folders ${given_INCLUDE_DIRECTORIES})
  list(TRANSFORM folders PREPEND "-I")
  list(TRANSFORM given_DEFINITIONS PREPEND "-D")
  _ipupyc_command(ipupyc)

  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.gp")
  add_custom_command(OUTPUT "${output}"
    COMMAND ${ipupyc} build ${folders} ${given_DEFINITIONS} ${given_OPTIONS} ${sources}
            -o "${output}" -MD -MF "${output}.d"
    DEPENDS ${sources} "${IPUPYC_EXECUTABLE}"
    DEPFILE "${output}.d"
    COMMENT "Building codelets ${name}.gp"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${output}")
  set_property(TARGET ${name} PROPERTY IPUPYC_CODELETS "${output}")
endfunction()

# Adds sources with inline Python to an executable or a library, and links it with the runtime.
# Python modules are looked for beside each source, and in the target's include directories.
function(ipupyc_target_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES")
  _ipupyc_absolute(sources ${given_UNPARSED_ARGUMENTS} ${given_SOURCES})
  if(NOT TARGET ${target} OR NOT sources)
    message(FATAL_ERROR "ipupyc_target_sources takes a target, and then at least one source")
  endif()
  _ipupyc_command(ipupyc)
  set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")

  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    cmake_path(GET source PARENT_PATH beside)
    # Two sources in different folders may have the same name.
    string(SHA1 digest "${source}")
    string(SUBSTRING "${digest}" 0 8 digest)
    file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${target}.ipupyc")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}.ipupyc/${stem}-${digest}.cpp")
    add_custom_command(OUTPUT "${output}"
      COMMAND ${ipupyc} preprocess "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>" "${source}"
              -o "${output}" -MD -MF "${output}.d"
      DEPENDS "${source}" "${IPUPYC_EXECUTABLE}"
      DEPFILE "${output}.d"
      COMMENT "Preprocessing inline Python in ${stem}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${output}")
    set_property(TARGET ${target} APPEND PROPERTY IPUPYC_PREPROCESSED "${output}")
    # Its quoted includes are still beside the original.
    set_source_files_properties("${output}" TARGET_DIRECTORY ${target}
      PROPERTIES GENERATED TRUE COMPILE_OPTIONS "-iquote${beside}")

    # CMake gives a custom command only to the targets of its own directory.
    get_target_property(home ${target} BINARY_DIR)
    if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
      add_custom_target(${target}-${digest} DEPENDS "${output}")
      add_dependencies(${target} ${target}-${digest})
    endif()
  endforeach()

  # Properties, since target_link_libraries would fix which of its two forms the user may call.
  _ipupyc_import_runtime()
  _ipupyc_add_native_code(${target})
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ipupyc::runtime)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    set_property(TARGET ${target} APPEND
      PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:ipupyc::runtime>")
  endif()
endfunction()

# The blocks' loops are compiled once the C++ has been, since its objects hold the bindings' types.
function(_ipupyc_add_native_code target)
  get_target_property(is_added ${target} IPUPYC_NATIVE_CODE)
  get_target_property(type ${target} TYPE)
  get_target_property(home ${target} BINARY_DIR)
  # CMake has a step before linking only for a target that links, and only in its own directory.
  if(is_added OR type STREQUAL "OBJECT_LIBRARY" OR NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
    return()
  endif()
  _ipupyc_command(ipupyc)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}.ipupyc/native.o")
  add_custom_command(TARGET ${target} PRE_LINK
    COMMAND ${ipupyc} native "$<TARGET_PROPERTY:${target},IPUPYC_PREPROCESSED>"
            "$<TARGET_OBJECTS:${target}>" -o "${output}"
            "$<$<BOOL:$<TARGET_PROPERTY:${target},IPUPYC_FAST_MATH>>:--fast-math>"
    BYPRODUCTS "${output}"
    COMMAND_EXPAND_LISTS VERBATIM)
  set_property(TARGET ${target} PROPERTY IPUPYC_NATIVE_CODE "${output}")
  # Nothing refers to it, so it would be left behind in an archive.
  if(type STREQUAL "STATIC_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:${output}>")
  else()
    set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS "${output}")
  endif()
endfunction()

# The archive is copied into the build folder, which then outlives ipupyc's cache.
function(_ipupyc_import_runtime)
  if(TARGET ipupyc::runtime)
    return()
  endif()
  _ipupyc_config(include_flags --cflags)
  list(FILTER include_flags INCLUDE REGEX "^-I")
  list(TRANSFORM include_flags REPLACE "^-I" "" OUTPUT_VARIABLE folders)
  _ipupyc_config(libraries --libs)
  list(POP_FRONT libraries archive)
  set(copy "${CMAKE_BINARY_DIR}/CMakeFiles/libipupyc.a")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${archive}" "${copy}"
    COMMAND_ERROR_IS_FATAL ANY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${IPUPYC_EXECUTABLE}")

  add_library(ipupyc::runtime STATIC IMPORTED GLOBAL)
  set_target_properties(ipupyc::runtime PROPERTIES
    IMPORTED_LOCATION "${copy}"
    IMPORTED_LINK_INTERFACE_LANGUAGES CXX
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_INCLUDE_DIRECTORIES "${folders}"
    INTERFACE_LINK_LIBRARIES "${libraries}")
endfunction()

function(_ipupyc_config result option)
  _ipupyc_command(ipupyc)
  execute_process(COMMAND ${ipupyc} config ${option} OUTPUT_VARIABLE line
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(words UNIX_COMMAND "${line}")
  set(${result} "${words}" PARENT_SCOPE)
endfunction()

# ipupyc uses the project's C++ compiler, if the project has one.
function(_ipupyc_command result)
  set(words "${IPUPYC_EXECUTABLE}")
  if(CMAKE_CXX_COMPILER AND NOT CMAKE_CXX_COMPILER_ARG1)
    list(PREPEND words "${CMAKE_COMMAND}" -E env "CXX=${CMAKE_CXX_COMPILER}")
  endif()
  set(${result} "${words}" PARENT_SCOPE)
endfunction()

function(_ipupyc_absolute result)
  set(paths "")
  foreach(path IN LISTS ARGN)
    if(NOT path MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH path NORMALIZE)
    endif()
    list(APPEND paths "${path}")
  endforeach()
  set(${result} "${paths}" PARENT_SCOPE)
endfunction()

cmake_policy(POP)
