$(BUILD)/obj/tools/exrdiff/report/report.o: tools/exrdiff/report/report.css tools/exrdiff/report/report.js
