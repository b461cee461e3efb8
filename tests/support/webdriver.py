"""Firefox and WebKitGTK, driven by Selenium. Playwright drives only its own builds of those engines."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait
from selenium.webdriver.webkitgtk.service import Service as WebKitService

from tests.support.server import TIMEOUT_SECONDS


def require_program(*names):
    """Return the path of the first of `names` on PATH. If there is none, skip the test, or fail it in CI."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on PATH")


@contextmanager
def launch_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = require_program("firefox-esr", "firefox")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(require_program("geckodriver"))) as driver:
        yield driver


@contextmanager
def launch_webkit():
    """WebKitGTK has no headless mode, so it gets a virtual display."""
    driver_path = require_program("WebKitWebDriver")
    command = [require_program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as display:
        try:
            environment = os.environ | {
                "DISPLAY": f":{display.stdout.readline().strip()}",
                "WEBKIT_DISABLE_COMPOSITING_MODE": "1",  # Software OpenGL is many times slower.
            }
            with webdriver.WebKitGTK(service=WebKitService(driver_path, env=environment)) as driver:
                yield driver
        finally:
            display.terminate()


def wait_for_element(driver, selector, text=""):
    """Return the first visible element that matches the CSS `selector` and contains `text`."""

    def find_element(_):
        elements = driver.find_elements(By.CSS_SELECTOR, selector)
        return next(
            (element for element in elements if element.is_displayed() and text in element.text), None
        )

    return _create_wait(driver).until(find_element, f"no visible {selector!r} contains {text!r}")


def wait_for_script(driver, script):
    return _create_wait(driver).until(lambda _: driver.execute_script(script), f"still false: {script}")


def _create_wait(driver):
    return WebDriverWait(driver, TIMEOUT_SECONDS, 0.1, [StaleElementReferenceException])
