def fault(code, quote, bubble=0, reason="It is off."):
    return {"code": code, "bubble": bubble, "quote": quote, "reason": reason}


def answer(*findings, asked=False):
    return {"asked_if_ai": asked, "findings": list(findings)}
