"""Which results say that a call failed."""

import json

import pytest

from replycheck.core.context.failures import has_failed

FAILURES = [
    *("Error: user not found", "Erreur 502 : passerelle indisponible", "Ошибка: шлюз недоступен", "ERROR", "[error] x"),
    *("Error executing tool book: boom", "Failed to send the email", "Payment failed.", "Request timed out"),
    *('Traceback (most recent call last):\n  File "a.py"', "ValueError: bad date", "httpx.ReadTimeout", '"Error: no"'),
    *("HTTP 503", "404 Not Found", "Échec de la connexion", "Не удалось отправить", "An error occurred while running"),
    *('{"ok": false}', '{"success":false,"code":403}', '{"error": {"code": 5}}', '{"id": 3, "error": "declined"}'),
    *('{"status": "failed"}', '{"status": "error", "id": 3}', '{"statusCode": 500, "body": "x"}', '{"status": 404}'),
    *("{'ok': False}", "{'error': 'timeout'}", '{"errors": [{"message": "no"}]}', '{"content": [], "isError": true}'),
    *('{"result": {"ok": false}}', '{"output": "Error: no"}', '[{"error": "down"}]', '\n{\n  "error": "x"\n}'),
    *("connect ECONNREFUSED", '{"ok": 0}', '{"status": "ERROR_NO_FUNDS"}', '{"status": "conflict"}'),
    *('{"detail": [{"loc": ["body"]}]}', '{"resourceType": "OperationOutcome", "issue": [{"severity": "error"}]}'),
    '{"success": false, "errorCode": 0}',
    json.dumps({"error": "x" * 200_000}),
]
SUCCESSES = [
    *("", "ok", "[]", "{}", "404", "500 units in stock", "Errors are listed in the manual", "Error codes: a guide"),
    *("Error 42 means that the filter is full", "Failed payments are retried daily.", "Exceptional service"),
    *(
        '{"error": null}',
        '{"id": 81, "errors": []}',
        '{"error": ""}',
        '{"error": false}',
        '{"error": {}}',
        "{'error': None}",
    ),
    *('{"ok": true, "error": "none left"}', '{"status": 200}', '{"code": 404, "city": "Atlanta"}', '{"error_code": 0}'),
    *('{"payment": {"status": "failed"}}', '{"note": "\\"ok\\": false"}', '[{"id": 1, "status": "failed"}]'),
    *('{"errorCode": "0", "errorMessage": "Success"}', '{"succeeded": 0, "pending": 3}', '{"status": "not_started"}'),
    *('{"available": false}', '{"failed": 0, "sent": 3}', "{", '{"a', '{"a":', "{:}"),
]


@pytest.mark.parametrize("result", FAILURES, ids=lambda text: text[:40])
def test_a_failure(result):
    assert has_failed(result)


@pytest.mark.parametrize("result", SUCCESSES)
def test_no_failure(result):
    assert not has_failed(result)


def test_a_record_that_a_lookup_returned_is_no_failure_of_the_call():
    payment = '{"id": "p1", "amount": 20, "status": "failed", "error": "card declined"}'
    assert not has_failed(payment, "get_payment")
    assert has_failed(payment, "make_payment")
    assert has_failed('{"status": "failed", "reason": "timeout"}', "get_payment")
    assert has_failed('{"error": "not found", "id": "p1"}', "get_payment")


@pytest.mark.parametrize(
    "result",
    [
        *("Sorry, that slot is already booked.", "No tables available", "Order not found", "Désolé, c'est complet"),
        *("Это время занято", '{"message": "Slot not available"}', '{"booked": false}', '{"result": false}'),
    ],
)
def test_a_refusal_is_a_failure_of_a_write_and_an_answer_of_a_lookup(result):
    assert has_failed(result, "book_table")
    assert not has_failed(result, "find_table")


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("cancel_order", "Sorry to see you go!\nOrder cancelled."),
        ("book", "Dana is not available, so booked with Mia."),
        ("book", '{"status": "booked", "message": "SMS is unavailable"}'),
        ("book", '{"id": 4, "cancelled": false}'),
        ("unblock_card", '{"blocked": false}'),
        ("undo_cancel", '{"cancelled": false}'),
    ],
)
def test_a_write_that_went_through_may_sound_like_a_refusal(name, result):
    assert not has_failed(result, name)
