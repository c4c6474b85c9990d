<?xml version="1.0"?>
<package format="3">
  <name>controller_manager_msgs</name>
  <version>0.0.0</version>
  <description>A stand-in for tests</description>
  <maintainer email="nobody@example.com">The SODA runtime contributors</maintainer>
  <license>MIT</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
