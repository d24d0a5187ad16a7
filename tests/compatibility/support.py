from pathlib import Path

RELEASE = Path(__file__).with_name("fixtures") / "release-1.0"
