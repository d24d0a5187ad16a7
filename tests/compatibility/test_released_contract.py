"""The gRPC contract only grows."""

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

from replycheck.v1 import admin_pb2, replycheck_pb2
from tests.compatibility.support import RELEASES, stubs_of


def promises(files):
    for file in files:
        yield from _types(file.package, file.message_type, file.enum_type)
        for service in file.service:
            for rpc in service.method:
                name = f"{file.package}.{service.name}.{rpc.name}"
                yield "rpc", name, rpc.input_type, rpc.client_streaming, rpc.output_type, rpc.server_streaming


def _types(scope, messages, enums):
    for enum in enums:
        for value in enum.value:
            yield "value", f"{scope}.{enum.name}.{value.name}", value.number
    for message in messages:
        name = f"{scope}.{message.name}"
        yield "message", name
        for field in message.field:
            oneof = message.oneof_decl[field.oneof_index].name if field.HasField("oneof_index") else None
            yield "field", f"{name}.{field.name}", field.number, field.type, field.type_name, field.label, oneof
        yield from _types(name, message.nested_type, message.enum_type)


@pytest.mark.parametrize(("release", "rpcs"), list(zip(RELEASES, (14, 21, 21), strict=True)))
def test_every_released_message_field_value_and_rpc_remains(release, rpcs, tmp_path):
    descriptors = (stubs_of(release, tmp_path) / "descriptors").read_bytes()
    released = set(promises(FileDescriptorSet.FromString(descriptors).file))
    files = [FileDescriptorProto.FromString(each.DESCRIPTOR.serialized_pb) for each in (replycheck_pb2, admin_pb2)]
    assert sum(kind == "rpc" for kind, *_ in released) == rpcs
    assert released - set(promises(files)) == set()
