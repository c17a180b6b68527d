# ipupyc: --tile-memory 2M
# ipupyc-test: no-stress
import io
import unittest


class Sums(unittest.TestCase):
    def test_right(self):
        with self.assertRaises(ZeroDivisionError):
            divmod(1, 0)

    def test_wrong(self):
        for number in 1, 2:
            with self.subTest(number):
                self.assertEqual([1], [number])

    @unittest.skip("later")
    def test_skipped(self): ...


result = unittest.main(exit=False, testRunner=unittest.TextTestRunner(io.StringIO())).result
print(result, result.skipped, [report.split("AssertionError")[1] for _, report in result.failures])
