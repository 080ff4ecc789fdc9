$(BUILD)/obj/tools/exrdiff/report/report.o: $(wildcard tools/exrdiff/report/page/*)
