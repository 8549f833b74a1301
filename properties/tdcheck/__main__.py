from tdcheck.cli import main

raise SystemExit(main())
