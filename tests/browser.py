"""Headless Chromium, driven as a reader would drive it."""

import json
import os
import shutil

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1400,1000""".split()


def open_browser():
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert browser and driver, "chromium and chromedriver must be on PATH"
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(driver), options=options)


class Page:
    def __init__(self, driver, path):
        self.driver = driver
        driver.get_log("performance")
        driver.get(path.as_uri())
        self.settle()

    def settle(self):
        """Charts take their size in one frame, and are drawn by the next."""
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((found) => found.innerText)",
            selector,
        )

    def text(self, selector):
        return self.texts(selector)[0]

    def rows(self, selector):
        return [" ".join(row.split()) for row in self.texts(f"{selector} tbody tr")]

    def in_view(self, element):
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def press(self, selector, label):
        """Clicks the first button there whose text starts with the label."""
        buttons = self.driver.find_elements(By.CSS_SELECTOR, f"{selector} button")
        labels = self.texts(f"{selector} button")
        self.in_view(next(b for b, text in zip(buttons, labels) if text.startswith(label))).click()

    def pointer(self, selector, across, down):
        """Moves to a place in a chart, given in fractions of its plotting area."""
        area = self.in_view(self.find(f"{selector} .u-over"))
        x, y = (across - 0.5) * area.size["width"], (down - 0.5) * area.size["height"]
        return ActionChains(self.driver, duration=0).move_to_element_with_offset(area, x, y)

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def complaints(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        log = self.driver.get_log("performance")
        events = [json.loads(entry["message"])["message"] for entry in log]
        sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
        return {event["params"]["request"]["url"] for event in sent}
