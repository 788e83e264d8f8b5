"""The few messages of ttrpc and NRI that the agent needs, with only the fields that it uses.

They are declared as a table, and the protobuf library makes their classes, so the build needs no compiler.
Only the numbers and types reach the wire. Requests that share a layout share a declaration.
"""

from typing import Any

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto

Message = Any
"""Its fields are known only at run time."""

_FIELDS = {
    "Request": {"service": (1, "string"), "method": (2, "string"), "payload": (3, "bytes")},
    "Response": {"status": (1, "Status"), "payload": (2, "bytes")},
    "Status": {"code": (1, "int32"), "message": (2, "string")},
    "Empty": {},
    "Registration": {"name": (1, "string"), "index": (2, "string")},
    "Runtime": {"name": (2, "string"), "version": (3, "string")},
    "Subscription": {"events": (2, "int32")},
    "Synchronization": {"more": (3, "bool")},
    "Synchronized": {"more": (2, "bool")},
    "ContainerCall": {"pod": (1, "Pod"), "container": (2, "Container"), "resources": (3, "Resources")},
    "StateChange": {"event": (1, "int32"), "pod": (2, "Pod"), "container": (3, "Container")},
    "Pod": {"uid": (3, "string"), "annotations": (6, "repeated Entry")},
    "Entry": {"key": (1, "string"), "value": (2, "string")},
    "Container": {"id": (1, "string"), "name": (3, "string"), "linux": (11, "Linux")},
    "Linux": {"resources": (3, "Resources"), "cgroups_path": (5, "string")},
    "Resources": {"cpu": (2, "Cpu")},
    "Cpu": {"quota": (2, "Number")},
    "Number": {"value": (1, "int64")},
    "Creation": {"adjust": (1, "Adjustment")},
    "Adjustment": {"linux": (6, "LinuxAdjustment")},
    "LinuxAdjustment": {"resources": (2, "Resources"), "cgroups_path": (3, "string")},
    "Updates": {"updates": (1, "repeated Update")},
    "Update": {"container_id": (1, "string"), "linux": (2, "LinuxUpdate")},
    "LinuxUpdate": {"resources": (1, "Resources")},
}


def _declare() -> dict[str, Any]:
    file = FileDescriptorProto(name="nri", package="nri", syntax="proto3")
    for message, fields in _FIELDS.items():
        declared = file.message_type.add(name=message)
        for name, (number, declaration) in fields.items():
            *repeated, kind = declaration.split()
            field = declared.field.add(name=name, number=number)
            field.label = FieldDescriptorProto.LABEL_REPEATED if repeated else FieldDescriptorProto.LABEL_OPTIONAL
            if kind in _FIELDS:
                field.type, field.type_name = FieldDescriptorProto.TYPE_MESSAGE, f".nri.{kind}"
            else:
                field.type = FieldDescriptorProto.Type.Value(f"TYPE_{kind.upper()}")
    return message_factory.GetMessages([file], descriptor_pool.DescriptorPool())


_CLASSES = _declare()


def make(kind: str, /, **fields: object) -> Message:
    """A nested message may be given as a dict."""
    return _CLASSES[f"nri.{kind}"](**fields)


def parse(kind: str, data: bytes) -> Message:
    return _CLASSES[f"nri.{kind}"].FromString(data)
