"""A stand-in for rosbridge_server 2.1 with its default settings, and the habits that matter:

- It reads nothing more from a socket while that socket's goal or service call is under way.
- It never answers a goal that the server rejects.
- It asks for a latched value only if it has already found the publisher.
- What it publishes is latched, and outlives the socket.
- A goal goes on when its socket closes.
"""

import argparse
import asyncio
import importlib
import json

import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from tornado.web import Application
from tornado.websocket import WebSocketHandler


def load(name):
    package, *folder, kind = name.split("/")
    return getattr(importlib.import_module(f"{package}.{(folder or ['msg'])[0]}"), kind)


def fill(message, values):
    """A field that the message lacks is an error, and one that is left out keeps its default."""
    for name, value in values.items():
        kind = message.get_fields_and_field_types()[name]
        inner = kind.removeprefix("sequence<").removesuffix(">")
        if "/" in inner and inner == kind:
            fill(getattr(message, name), value)
        elif "/" in inner:
            setattr(message, name, [fill(load(inner)(), item) for item in value])
        elif inner == "double":
            setattr(message, name, float(value) if inner == kind else list(map(float, value)))
        else:
            setattr(message, name, value)
    return message


def plain(value):
    if hasattr(value, "get_fields_and_field_types"):
        return {name: getattr(value, name) for name in value.get_fields_and_field_types()}
    return value.tolist()


async def result_of(future):
    """ROS and the sockets share one thread, as rclpy loses a reply that overtakes its request."""
    done = asyncio.Event()
    future.add_done_callback(lambda _: done.set())
    await done.wait()
    return future.result()


def client_of(key, create):
    if key not in clients:
        clients[key] = create()
    return clients[key]


class Socket(WebSocketHandler):
    def open(self):
        self.set_nodelay(True)
        self.requests = asyncio.Queue()
        self.subscriptions, self.publishers = {}, {}
        self.worker = asyncio.create_task(self.work())

    def on_message(self, text):
        self.requests.put_nowait(json.loads(text))

    async def work(self):
        while self.ws_connection:
            request = await self.requests.get()
            await getattr(self, request["op"])(request)

    def send(self, **message):
        if self.ws_connection and not self.ws_connection.is_closing():
            sending = self.write_message(json.dumps(message, default=plain))
            sending.add_done_callback(lambda sent: sent.exception())

    async def subscribe(self, request):
        topic, qos = request["topic"], QoSProfile(depth=10)
        for publisher in node.get_publishers_info_by_topic(topic):
            if publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
                qos.durability = DurabilityPolicy.TRANSIENT_LOCAL

        def forward(message):
            if self.subscriptions.get(topic) is forward:
                self.send(op="publish", topic=topic, msg=message)

        self.subscriptions[topic] = forward
        node.create_subscription(load(request["type"]), topic, forward, qos)

    async def unsubscribe(self, request):
        del self.subscriptions[request["topic"]]

    async def advertise(self, request):
        topic, kind = request["topic"], load(request["type"])
        qos = QoSProfile(depth=5, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.publishers[topic] = node.create_publisher(kind, topic, qos)

    async def publish(self, request):
        publisher = self.publishers[request["topic"]]
        publisher.publish(fill(publisher.msg_type(), request["msg"]))

    async def call_service(self, request):
        name = request["service"]
        answer = {"op": "service_response", "id": request["id"], "service": name}
        kinds = dict(node.get_service_names_and_types()).get(name)
        client = kinds and client_of(name, lambda: node.create_client(load(kinds[0]), name))
        if not client or not client.wait_for_service(1):
            return self.send(**answer, result=False, values=f"Service {name} does not exist")
        call = client.call_async(fill(client.srv_type.Request(), request["args"]))
        return self.send(**answer, result=True, values=await result_of(call))

    async def send_action_goal(self, request):
        name, kind = request["action"], load(request["action_type"])
        about = {"id": request["id"], "action": name}
        client = client_of(name, lambda: ActionClient(node, kind, name))
        client.wait_for_server(1)
        handle = await result_of(
            client.send_goal_async(
                fill(kind.Goal(), request["args"]),
                lambda sent: self.send(op="action_feedback", **about, values=sent.feedback),
            )
        )
        if not handle.accepted:
            await asyncio.Event().wait()
        end = await result_of(handle.get_result_async())
        self.send(op="action_result", **about, result=True, status=end.status, values=end.result)


async def serve():
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--address", required=True)
    flags = parser.parse_args()
    Application([("/", Socket)]).listen(flags.port, flags.address)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while True:
        executor.spin_once(timeout_sec=0.02)
        await asyncio.sleep(0)


rclpy.init()
node, clients = rclpy.create_node("stand_in_bridge"), {}
# The first client of a type loads its libraries, which would hold up the joint states mid-test.
for action in ("FollowJointTrajectory", "GripperCommand"):
    ActionClient(node, load(f"control_msgs/action/{action}"), action).destroy()
asyncio.run(serve())
