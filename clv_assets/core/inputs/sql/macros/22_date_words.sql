-- "Tuesday, March 5th, 2024 9:30 AM" becomes mar-5-2024.
CREATE MACRO date_words(x) AS lower(without_time(x))
    .regexp_replace('^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(\d)(st|nd|rd|th)\b( of)?', '\2', 'g')
    .regexp_replace('([a-z]{3})[a-z]*', '-\1-')
    .regexp_replace('[\pZ,./''年月日-]+', '-', 'g')
    .trim('-')
