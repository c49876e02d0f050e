chcore_library(utility SOURCES destination.c filter.c listing.c options.c tree.c utility.c)

foreach(name cat cp df echo false free gates grep head help kill lift ln ls migrate mkdir monitor
        mv placement poweroff ps rm rmdir sha256sum sleep sync top touch true wc)
    chcore_program(utility_${name} OUTPUT ${name} SOURCES ${name}.c LIBRARIES utility)
endforeach()
target_sources(utility_gates PRIVATE gate_listing.c)
target_link_libraries(utility_gates PRIVATE zydis)
