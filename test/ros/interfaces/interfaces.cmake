# These packages have the fields and constants of ROS 2 Jazzy's, for the types that SODA uses.
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(trajectory_msgs REQUIRED)
file(GLOB files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" msg/* srv/* action/*)
rosidl_generate_interfaces(${PROJECT_NAME} ${files} DEPENDENCIES trajectory_msgs)
ament_package()
