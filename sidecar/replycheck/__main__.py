import sys

from replycheck.cli import main

sys.exit(main())
