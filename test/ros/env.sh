# Sourced by the scripts beside it: ROS 2 Jazzy from Python wheels, in .env/.
ROS_ENV="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/.env"
export ROS_DISTRO=jazzy AMENT_PREFIX_PATH="$ROS_ENV" CMAKE_PREFIX_PATH="$ROS_ENV"
export PATH="$ROS_ENV/bin:$PATH" NODE_PATH="$ROS_ENV/node_modules"
export LD_LIBRARY_PATH="$ROS_ENV/lib$(printf ':%s' "$ROS_ENV"/lib/python3*/site-packages/ros_*.libs)"
export ROS_LOG_DIR="$ROS_ENV/log"
# Fast DDS's shared memory would reach beyond a network namespace.
export FASTDDS_BUILTIN_TRANSPORTS=UDPv4
