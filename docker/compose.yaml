# A broker, UR's simulator, its ROS 2 driver and the runtime. docs/real-arm.md has the steps.
x-ros: &ros
  image: soda-ros
  build: { context: .., dockerfile: docker/Dockerfile.ros }

services:
  mosquitto:
    image: eclipse-mosquitto:2
    volumes: ["./mosquitto.conf:/mosquitto/config/mosquitto.conf:ro"]
    ports: ["127.0.0.1:1883:1883"]

  ursim:
    image: universalrobots/ursim_e-series
    environment: { ROBOT_MODEL: UR5 }
    ports: ["127.0.0.1:6080:6080"] # the pendant, at /vnc.html

  driver:
    <<: *ros
    depends_on: [ursim]
    ipc: shareable
    command: >-
      ros2 launch ur_robot_driver ur_control.launch.py
      ur_type:=ur5e robot_ip:=ursim headless_mode:=true launch_rviz:=false

  soda:
    <<: *ros
    depends_on: [driver, mosquitto]
    profiles: [run] # it asks questions, so start it with `docker compose run soda`
    network_mode: service:driver
    ipc: service:driver
    stdin_open: true
    tty: true
    volumes: ["../runs:/work/runs"]
    command: soda maze --robot /opt/soda/docker/ursim.yaml --trials 3 --mqtt mqtt://mosquitto
